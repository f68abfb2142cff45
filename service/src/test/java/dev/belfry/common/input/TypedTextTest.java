package dev.belfry.common.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import java.nio.charset.Charset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypedTextTest {
    @Test
    void aByteOrderMarkAndWindowsLineEndsMakeNoDifference() {
        assertThat(TypedText.decode("\ufeffa\r\n\u00e9\rb".getBytes(UTF_8))).isEqualTo("a\n\u00e9\nb");
    }

    @ParameterizedTest
    @CsvSource({"windows-1252, 2, 0xE9", "UTF-16, 1, 0xFE"})
    void anotherEncodingIsRefusedAtItsFirstStrayByte(Charset charset, int line, String stray) {
        Finding finding = catchThrowableOfType(
                        Refusal.class, () -> TypedText.decode("a\r\n# caf\u00e9\n".getBytes(charset)))
                .findings()
                .get(0);

        assertThat(finding.where().line()).isEqualTo(line);
        assertThat(finding.message()).contains("not UTF-8", stray);
    }
}
