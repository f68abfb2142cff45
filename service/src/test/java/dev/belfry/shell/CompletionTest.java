package dev.belfry.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jline.reader.Candidate;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;
import org.jline.terminal.Terminal;
import org.jline.terminal.impl.DumbTerminal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.shell.jline.CommandCompleter;
import org.springframework.shell.jline.ExtendedDefaultParser;

class CompletionTest {
    private static final Shell SHELL =
            Cli.withNoService().env("BELFRY_UCX_INFO", "none").shell();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            'conf'                          | config apply config export config import config plan config set config show config unset
            'config s'                      | set show
            'help config s'                 | set show
            'history d'                     | diff
            'config set --m'                | --mmio-mode
            'config set --mmio-mode '       | auto bf_post bf_post_mt db db_lock
            'config set --mmio-mode=d'      | --mmio-mode=db --mmio-mode=db_lock
            'config set --transport r'      | rc_mlx5 rc_gda
            'probe --transport r'           | rc_mlx5
            'config unset --mmio-mode --t'  | --transport
            'rollback --force --f'          | ''
            'rollback --comment '           | ''
            'config set UCX_TL'             | UCX_TLS=
            'config set ib_traf'            | ib_traffic_class=
            'config set IB_MMIO'            | ''
            'config set TLS=sm,rc_m'        | TLS=sm,rc_mlx5
            'config set TLS=^tc'            | TLS=^tcp
            'config set IB_MLX5_DEVX='      | IB_MLX5_DEVX=yes IB_MLX5_DEVX=no IB_MLX5_DEVX=try
            'config set NO_SUCH='           | ''
            'config unset TL'               | ''
            'keys UCX_NET_D'                | UCX_NET_DEVICES
            'token rotate '                 | --json admin reader
            'tr'                            | try
            'check --s'                     | --strict
            'config plan /no/such/'         | ''
            """)
    void tabOffersWhatFitsThere(String typed, String offered) throws IOException {
        assertThat(String.join(" ", complete(typed))).isEqualTo(offered);
    }

    @Test
    void aFileArgumentOffersFiles(@TempDir Path directory) throws IOException {
        Path file = Files.createFile(directory.resolve("site.yaml"));
        Files.createFile(directory.resolve("s\u001b[2J"));
        assertThat(complete("config plan " + directory + "/s")).containsExactly(file.toString());
        Files.createFile(directory.resolve("two words"));
        assertThat(complete("config plan " + directory + "/t")).containsExactly(directory + "/two\\ words");
    }

    private static List<String> complete(String typed) throws IOException {
        try (Terminal terminal = new DumbTerminal(InputStream.nullInputStream(), OutputStream.nullOutputStream())) {
            LineReader reader = LineReaderBuilder.builder().terminal(terminal).build();
            ParsedLine line = new ExtendedDefaultParser().parse(typed, typed.length(), Parser.ParseContext.COMPLETE);
            List<Candidate> candidates = new ArrayList<>();
            new CommandCompleter(SHELL.registry()).complete(reader, line, candidates);
            return candidates.stream()
                    .map(Candidate::value)
                    .filter(value -> value.startsWith(line.word()))
                    .toList();
        }
    }
}
