package dev.belfry.health.survey;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.findings.Where;
import dev.belfry.common.text.Text;
import dev.belfry.model.survey.Facts;
import dev.belfry.model.survey.NodeGroup;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The nodes of a survey, in groups that are alike. Each finding is about a file that could not be read. */
public record Survey(int nodes, List<NodeGroup> groups, List<Finding> findings) {
    public static Survey read(List<Path> named, Function<Path, byte[]> reader) {
        List<Finding> findings = new ArrayList<>();
        Map<String, Map<String, String>> factsByNode = new HashMap<>();
        byNode(files(named, findings)).forEach((node, file) -> {
            try {
                factsByNode.put(node, Facts.read(reader.apply(file)));
            } catch (Refusal unreadable) {
                findings.addAll(unreadable.inFile(file.toString()).findings());
            }
        });
        return new Survey(factsByNode.size(), NodeGroup.of(factsByNode), findings);
    }

    /** The files that are named, and the JSON files of the directories, once each. */
    private static Collection<Path> files(List<Path> named, List<Finding> findings) {
        Map<Path, Path> files = new HashMap<>();
        for (Path path : named) {
            for (Path file : Files.isDirectory(path) ? list(path, findings) : List.of(path)) {
                files.putIfAbsent(file.toAbsolutePath().normalize(), file);
            }
        }
        return files.values();
    }

    private static List<Path> list(Path directory, List<Finding> findings) {
        List<Path> files = new ArrayList<>();
        String problem = "The directory has no .json file.";
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory, "[!.]*.json")) {
            entries.forEach(files::add);
        } catch (IOException e) {
            problem = "Cannot read " + Text.cause(e) + ".";
        }
        if (files.isEmpty()) {
            findings.add(Finding.error(Code.UNREADABLE, problem, "Name the directory that survey.yaml wrote.")
                    .at(Where.NODE.inFile(directory.toString())));
        }
        return files;
    }

    /**
     * Names each node after its file, which the survey named from the inventory. Files with the same name are told
     * apart by their directories.
     */
    private static Map<String, Path> byNode(Collection<Path> files) {
        Map<String, Path> byNode = new TreeMap<>();
        files.stream()
                .collect(Collectors.groupingBy(
                        file -> String.valueOf(file.getFileName()).replaceFirst("\\.json$", "")))
                .forEach((name, alike) ->
                        alike.forEach(file -> byNode.put(alike.size() == 1 ? name : file.toString(), file)));
        return byNode;
    }
}
