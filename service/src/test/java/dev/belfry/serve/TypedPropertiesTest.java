package dev.belfry.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.belfry.common.findings.Refusal;
import dev.belfry.testing.TestService;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.io.ByteArrayResource;

class TypedPropertiesTest {
    record Belfry(Ucx ucx, Publish publish, Devices devices) {}

    record Ucx(Duration timeout, List<String> also) {}

    record Publish(String file) {}

    record Devices(List<String> exclude) {}

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ucx.timeout     | 20                     | no unit
            ucx.timeout     | '20'                   | no unit
            publish.file    | ~/x/ucx.conf           | a shell
            publish.file    | $HOME/x/ucx.conf       | a shell
            publish.file    | "/x/ucx.conf\\n"       | line end
            ucx.also        | /a/ucx_info,~/ucx_info | a shell
            ucx.also        | [~/ucx_info]           | a shell
            ucx.also        | /a/ucx_info /b/ucx_info | several paths
            ucx.also        | /a/ucx_info:/b/ucx_info | several paths
            devices.exclude | mlx5_0:1               | no device
            devices.exclude | mlx5_0;mlx5_9          | no device
            devices.exclude | mlx5_[09]              | no device
            """)
    void aValueThatWouldBeMisreadIsRefusedByName(String property, String typed, String fault) {
        assertThatThrownBy(() -> bind(property, typed))
                .rootCause()
                .isInstanceOf(Refusal.class)
                .hasMessageStartingWith("belfry." + property)
                .hasMessageContaining(fault);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"mlx5_0 mlx5_9", "mlx5_0, mlx5_9", "[mlx5_0, mlx5_9]", "[mlx5_0 mlx5_9]", "['mlx5_0,mlx5_9']"})
    void devicesMayBeSeparatedByCommasOrSpaces(String typed) throws IOException {
        assertThat(bind("devices.exclude", typed).devices().exclude()).containsExactly("mlx5_0", "mlx5_9");
    }

    @Test
    void whatIsUnambiguousIsKept() throws IOException {
        assertThat(bind("ucx.timeout", "20s").ucx().timeout()).hasSeconds(20);
        assertThat(bind("ucx.timeout", "0").ucx().timeout()).isZero();
        assertThat(bind("publish.file", "/a b/c~/ucx.conf").publish().file()).isEqualTo("/a b/c~/ucx.conf");
    }

    @Test
    void theServiceBindsItsPropertiesSo() throws IOException {
        try (TestService service = new TestService()) {
            assertThatThrownBy(() -> service.start("--belfry.ucx.timeout=20"))
                    .rootCause()
                    .hasMessageContaining("belfry.ucx.timeout", "no unit");

            service.start("--belfry.simulation.options=--devices=3", "--belfry.devices.exclude=mlx5_0 mlx5_2");
            assertThat(service.admin().get("node").ok().get("devices"))
                    .extracting(device -> device.get("name").asString())
                    .containsExactly("mlx5_1");
        }
    }

    private static Belfry bind(String property, String typed) throws IOException {
        var yaml = new ByteArrayResource(("belfry." + property + ": " + typed).getBytes(UTF_8));
        return new Binder(ConfigurationPropertySources.from(new YamlPropertySourceLoader().load("typed", yaml)))
                .bind("belfry", Bindable.of(Belfry.class), new TypedProperties().apply(BindHandler.DEFAULT))
                .get();
    }
}
