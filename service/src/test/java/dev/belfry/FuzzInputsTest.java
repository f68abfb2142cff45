package dev.belfry;

import dev.belfry.testing.Tools;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays each fuzzer's seeds, and every input with which it once found a fault. */
class FuzzInputsTest {
    private static final Path SOURCES = Tools.CHECKOUT.resolve("service/src/test/java");

    static Stream<Arguments> inputs() throws IOException, ClassNotFoundException {
        List<Arguments> inputs = new ArrayList<>();
        for (Path source : files(SOURCES)) {
            if (source.toString().endsWith("Fuzzer.java")) {
                Class<?> fuzzer = Class.forName(SOURCES.relativize(source)
                        .toString()
                        .replace(".java", "")
                        .replace('/', '.'));
                for (Path input : files(SOURCES.resolveSibling("fuzz").resolve(fuzzer.getSimpleName()))) {
                    inputs.add(Arguments.of(fuzzer, Named.of(input.getFileName().toString(), input)));
                }
            }
        }
        return inputs.stream();
    }

    private static List<Path> files(Path directory) throws IOException {
        try (Stream<Path> all = Files.walk(directory)) {
            return all.filter(Files::isRegularFile).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("inputs")
    void theFuzzersOwnAssertionsHold(Class<?> fuzzer, Path input) throws Throwable {
        try {
            fuzzer.getMethod("fuzzerTestOneInput", byte[].class).invoke(null, (Object) Files.readAllBytes(input));
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
