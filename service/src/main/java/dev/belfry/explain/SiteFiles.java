package dev.belfry.explain;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Where;
import dev.belfry.common.input.TypedText;
import dev.belfry.common.text.Text;
import dev.belfry.model.lint.Lint;
import dev.belfry.model.ucxconf.ConfFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the files to lint among a site's paths. */
public final class SiteFiles {
    /**
     * The names to skip: version control, others' code, prose and the output of jobs. They may quote settings, but none
     * of those reaches a job.
     */
    private static final Pattern PASSED_OVER = Pattern.compile(
            "(?si)\\.(?:git|hg|svn|venv)|node_modules|site-packages|(?:readme|changelog|news)(?:\\.txt)?|.*(?:\\.(?:md|rst|html?|log|out|err|patch|diff)|~)");

    /** Tells a file in UTF-16, which lint reports, from a binary one. */
    private static final String IN_UTF_16 = "U\0C\0X\0_";

    /** By real path, so that a file that is reached twice is read once. */
    private final Map<Path, Path> files = new LinkedHashMap<>();

    private final Consumer<Finding> findings;

    private SiteFiles(Consumer<Finding> findings) {
        this.findings = findings;
    }

    /** Each path that is no directory, and under each directory the text files that speak of UCX's variables. */
    public static List<Path> under(List<Path> paths, Consumer<Finding> findings) {
        SiteFiles site = new SiteFiles(findings);
        for (Path path : paths) {
            if (Files.isDirectory(path) && !path.toString().equals("-")) {
                site.search(path);
            } else {
                site.add(path);
            }
        }
        return new ArrayList<>(site.files.values());
    }

    private void search(Path directory) {
        List<Path> entries;
        try (Stream<Path> listed = Files.list(directory)) {
            entries = listed.sorted().toList();
        } catch (IOException | UncheckedIOException e) {
            findings.accept(unreadable(directory, e));
            return;
        }
        for (Path entry : entries) {
            if (PASSED_OVER.matcher(String.valueOf(entry.getFileName())).matches()) {
                continue;
            }
            if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
                search(entry);
            } else if (Files.isRegularFile(entry) && speaksOfUcx(entry)) {
                add(entry);
            }
        }
    }

    private boolean speaksOfUcx(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(TypedText.BYTES_MAX + 1);
            String text = TypedText.decodeLoosely(bytes).toUpperCase(Locale.ROOT);
            boolean speaks = file.endsWith(ConfFile.NAME)
                    || (text.contains("\0") ? text.contains(IN_UTF_16) : Lint.hasVariables(text));
            if (speaks && bytes.length > TypedText.BYTES_MAX) {
                findings.accept(Finding.info(
                                Code.TOO_LARGE,
                                "It is larger than 1 MiB, so it is left out.",
                                "Lint the part that sets UCX's variables.")
                        .at(Where.NODE.inFile(file.toString())));
                return false;
            }
            return speaks;
        } catch (IOException e) {
            findings.accept(unreadable(file, e));
            return false;
        }
    }

    private void add(Path file) {
        try {
            files.putIfAbsent(file.toRealPath(), file);
        } catch (IOException reportedWhenItIsRead) {
            files.putIfAbsent(file, file);
        }
    }

    private static Finding unreadable(Path path, Exception cause) {
        return Finding.warning(
                        Code.UNREADABLE,
                        "It is left out: " + Text.printable(Text.cause(cause)) + ".",
                        "Check its mode.")
                .at(Where.NODE.inFile(path.toString()));
    }
}
