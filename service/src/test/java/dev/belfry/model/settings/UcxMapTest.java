package dev.belfry.model.settings;

import static dev.belfry.testing.Nodes.settings;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.belfry.common.findings.Finding;
import dev.belfry.common.findings.Refusal;
import dev.belfry.common.text.Json;
import dev.belfry.model.ucxconf.Assignment;
import dev.belfry.model.ucxconf.ConfFile;
import dev.belfry.model.ucxconf.Host;
import dev.belfry.model.ucxconf.ManagedBlock;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.testing.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UcxMapTest {
    private static final Settings SITE = settings("""
            ucx:
              UCX_TLS: dc,sm,self
              ib_traffic_class: 0x6a
              MEM_EVENTS: no
              SELF_NUM_DEVICES: 010
            mmioMode: db
            """);

    @Test
    void aValueIsTheTextThatWasTypedAndTheModesComeFirst() {
        assertThat(SettingsFormat.ENV.write(SITE)).isEqualTo("""
                UCX_IB_MMIO_MODE=db
                UCX_IB_TRAFFIC_CLASS=0x6a
                UCX_MEM_EVENTS=no
                UCX_SELF_NUM_DEVICES=010
                UCX_TLS=dc,sm,self
                """);
        assertThat(SettingsFormat.YAML.write(SITE)).isEqualTo("""
                mmioMode: db
                ucx:
                  UCX_IB_TRAFFIC_CLASS: '0x6a'
                  UCX_MEM_EVENTS: 'no'
                  UCX_SELF_NUM_DEVICES: '010'
                  UCX_TLS: dc,sm,self
                """);
    }

    @Test
    void aPatchSetsAndUnsetsSingleKeysOrClearsThemAll() {
        assertThat(SITE.changesTo(patched("ucx: {TLS: '^tcp', UCX_MEM_EVENTS: null, IB_SL: 3}")))
                .containsExactly(
                        new Change("ucx.UCX_IB_SL", null, "3"),
                        new Change("ucx.UCX_MEM_EVENTS", "no", null),
                        new Change("ucx.UCX_TLS", "dc,sm,self", "^tcp"));
        assertThat(patched("mmioMode: auto").ucx()).isEqualTo(SITE.ucx());
        assertThat(patched("ucx: null")).isEqualTo(settings("mmioMode: db"));
        assertThat(patched("ucx: null").digest()).isNotEqualTo(SITE.digest());
        assertThat(Json.MAPPER.writeValueAsString(patched("ucx: null"))).isEqualTo("{\"mmioMode\":\"db\"}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ucx: {IB_MMIO_MODE: db}                | unknown_key    | Set mmioMode.
            ucx: {UCX_DC_MLX5_BF_COPY_MODE: auto}  | unknown_key    | Set transports.dc_mlx5.bfCopyMode.
            ucx: {"A=b": c}                        | unknown_key    | letters, digits and underscores
            UCX_TLS: rc                            | unknown_key    | under ucx
            ucx: {TLS: rc,sm}                      | bad_value      | put quotes round
            ucx: {TLS: [rc, sm]}                   | bad_value      | rc,sm,self
            ucx: {TLS: rc, UCX_TLS: dc}            | malformed_line | Keep one
            ucx: {TLS: "rc\\n[other]"}             | bad_value      | one line
            ucx: {TLS: "rc\\rUCX_X=y"}             | bad_value      | one line
            ucx: {TLS: "$(reboot)"}                | bad_value      | one line
            ucx: {TLS: "rc'; reboot; '"}           | bad_value      | one line
            ucx: {TLS: "rc ; note"}                | bad_value      | comment
            """)
    void whatTheMapCannotHoldIsRefusedAtItsLine(String yaml, String code, String fix) {
        Finding finding = catchThrowableOfType(Refusal.class, () -> settings("\n" + yaml))
                .findings()
                .get(0);

        assertThat(finding.code()).isEqualTo(code);
        assertThat(finding.fix()).contains(fix);
        assertThat(finding.where().line()).isEqualTo(2);
    }

    @Test
    void theLimitsAreTwoHundredKeysAndWhatUcxReadsAsOneLine() {
        Map<String, String> most =
                IntStream.range(0, 200).boxed().collect(Collectors.toMap(n -> "UCX_K" + n, n -> "1"));

        assertThatThrownBy(() ->
                        SettingsPatch.read("ucx: {TLS: rc}".getBytes(UTF_8)).applyTo(Settings.NONE.withUcx(most)))
                .isInstanceOf(Refusal.class);
        assertThat(UcxEntries.check("UCX_TLS", "x".repeat(190))).isEmpty();
        assertThat(UcxEntries.check("UCX_TLS", "x".repeat(191)))
                .map(Finding::code)
                .contains("too_large");
    }

    @Test
    void anyValueThatIsTakenComesBackTheSameFromEveryExportAndFromAShell(@TempDir Path directory) throws IOException {
        Random random = new Random(14);
        Map<String, String> entries =
                new TreeMap<>(Map.of("UCX_A", "x;touch ran", "UCX_B", "", "UCX_C", "~", "UCX_D", "a:~"));
        while (entries.size() < UcxEntries.COUNT_MAX) {
            String value = random.ints(1 + random.nextInt(5), 0, 128)
                    .mapToObj(Character::toString)
                    .collect(Collectors.joining());
            if (UcxEntries.check("UCX_K", value).isEmpty()) {
                entries.put("UCX_K" + entries.size(), value);
            }
        }
        Settings settings = Settings.NONE.withUcx(entries);
        Files.writeString(directory.resolve("ucx.env"), SettingsFormat.ENV.write(settings));

        assertThat(settings(SettingsFormat.YAML.write(settings))).isEqualTo(settings);
        assertThat(settings(SettingsFormat.JSON.write(settings))).isEqualTo(settings);
        assertThat(new ConfFile("ucx.conf", ManagedBlock.with(new byte[0], settings))
                        .assignments(UcxVersion.NEWEST, Host.UNKNOWN).stream()
                                .collect(Collectors.toMap(Assignment::name, Assignment::value)))
                .isEqualTo(entries);
        assertThat(Command.of("sh", "-c", "set -a; . ./ucx.env; env")
                        .in(directory)
                        .run()
                        .ok()
                        .lines())
                .containsAll(entries.entrySet().stream()
                        .map(each -> each.getKey() + "=" + each.getValue())
                        .toList());
        assertThat(directory.resolve("ran")).doesNotExist();
    }

    @Test
    void withItsEndMarkerDeletedTheBlockStillGoesWholeAndTakesNoOtherLine() {
        String block = new String(ManagedBlock.with(new byte[0], SITE), UTF_8).replace("# END Belfry\n", "");

        assertThat(ManagedBlock.without((block + "UCX_ZCOPY_THRESH=1\n").getBytes(UTF_8)))
                .asString(UTF_8)
                .isEqualTo("UCX_ZCOPY_THRESH=1\n");
    }

    @Test
    void theUnsafeKeysOfUcx122AreThoseThatLoadRunOrWrite() {
        assertThat(UcxVersion.NEWEST.keys().names().stream()
                        .filter(UcxEntries::isUnsafe)
                        .map(name -> name.substring(4)))
                .containsExactlyInAnyOrder(
                        "MODULE_DIR",
                        "PLUGIN_PATH",
                        "GDB_COMMAND",
                        "HANDLE_ERRORS",
                        "ERROR_MAIL_TO",
                        "ERROR_MAIL_FOOTER",
                        "LOG_FILE",
                        "LOG_FILE_ROTATE",
                        "LOG_LEVEL_TRIGGER",
                        "VFS_SOCK_PATH",
                        "MEMTRACK_DEST",
                        "PROFILE_FILE",
                        "PROFILE_MODE",
                        "PROTO_INFO_DIR",
                        "POSIX_DIR");
        assertThat(List.of("UCX_CONFIG_DIR", "UCX_STATS_DEST", "UCX_STATS_TRIGGER"))
                .allMatch(UcxEntries::isUnsafe);
    }

    private static Settings patched(String patch) {
        return SettingsPatch.read(patch.getBytes(UTF_8)).applyTo(SITE);
    }
}
