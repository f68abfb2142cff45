package dev.belfry.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.testing.Command;
import dev.belfry.testing.Tools;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A real terminal, on a tmux server of its own, that runs {@code sh}. */
record Tmux(Path socket) implements AutoCloseable {
    static Tmux open(Path directory, Map<String, Object> env) {
        Tmux tmux = new Tmux(directory.resolve("tmux"));
        List<String> assignments = env.entrySet().stream().map(Object::toString).toList();
        tmux.tmux(
                "-f",
                "/dev/null",
                "new-session",
                "-d",
                "-x",
                120,
                "-y",
                80,
                "-c",
                directory,
                "env",
                "-u",
                "NO_COLOR",
                "PS1=sh> ",
                assignments,
                "sh");
        tmux.awaitLastLine("sh>");
        return tmux;
    }

    void type(String text) {
        tmux("send-keys", "-l", "--", text);
    }

    /** A key as tmux names it, such as {@code Tab} or {@code C-c}. */
    void press(String key) {
        tmux("send-keys", key);
    }

    void enter(String line) {
        type(line);
        press("Enter");
    }

    String screen() {
        return tmux("capture-pane", "-p").strip();
    }

    String screenWithColours() {
        return tmux("capture-pane", "-p", "-e");
    }

    void awaitText(String regex) {
        await().atMost(Duration.ofMinutes(2))
                .untilAsserted(() -> assertThat(screen()).containsPattern(regex));
    }

    void awaitLastLine(String line) {
        awaitText("(^|\\n)" + Pattern.quote(line) + "\\z");
    }

    @Override
    public void close() {
        tmux("kill-server");
    }

    private String tmux(Object... arguments) {
        return Command.of(
                        Tools.system("tmux"),
                        "-S",
                        socket,
                        Stream.of(arguments)
                                .flatMap(each -> each instanceof List<?> many ? many.stream() : Stream.of(each))
                                .toList())
                .run()
                .ok();
    }
}
