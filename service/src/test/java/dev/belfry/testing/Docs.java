package dev.belfry.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the manual's tables, so that tests can hold them to the code. */
public final class Docs {
    private Docs() {}

    /** The names in backticks in the first column of every table on a page of docs/. */
    public static Set<String> firstColumn(String page) throws IOException {
        return Files.readString(Tools.CHECKOUT.resolve("docs").resolve(page))
                .lines()
                .filter(line -> line.startsWith("| `"))
                .flatMap(line -> Pattern.compile("`([^`]+)`")
                        .matcher(line.split("\\|")[1])
                        .results())
                .map(match -> match.group(1))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The text of every file under a directory of the checkout whose name ends so. */
    public static List<String> sources(String directory, String suffix) throws IOException {
        try (Stream<Path> files = Files.walk(Tools.CHECKOUT.resolve(directory))) {
            return files.filter(file -> file.toString().endsWith(suffix))
                    .map(Api::read)
                    .toList();
        }
    }
}
