package dev.belfry.runs.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.belfry.common.text.Json;
import dev.belfry.model.keys.KeyTable;
import dev.belfry.model.keys.UcxKey;
import dev.belfry.model.settings.UcxEntries;
import dev.belfry.model.ucxconf.Variable;
import dev.belfry.node.ucx.InstalledUcx;
import dev.belfry.testing.Api;
import dev.belfry.testing.PerftestPair;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Draws edge values for keys from the whole of UCX 1.22's table, and sets Belfry's answer beside what a real
 * {@code ucx_perftest} pair does. {@code make sweep} draws 500.
 */
class SweepIT {
    private static final long SEED = Long.getLong("sweep.seed", 9476);
    private static final int SETTINGS = Integer.getInteger("sweep.settings", 6);

    /** Two that break the job and one that does not, so that even a short sweep puts both answers to the test. */
    private static final List<Map<String, String>> KNOWN = List.of(
            Map.of("UCX_RC_MLX5_RX_QUEUE_LEN", "65536"),
            Map.of("UCX_PROTOS", "^amo*"),
            Map.of("UCX_IB_MLX5_DEVX", "no", "UCX_FENCE_MODE", "weak"));

    /** Belfry refuses on purpose a number outside its key's range, such as a traffic class of 65536, which UCX reads as 0. */
    private static final List<String> NOT_AS_WRITTEN = List.of("misread_value", "bad_value");

    @Test
    void noSettingThatBreaksTheJobIsProvedAndFewThatRunAreRefused(@TempDir Path directory) throws IOException {
        PerftestPair pair = new PerftestPair(Tools.tool("ucx-1.22", "ucx_perftest"), 1, List.of());
        List<String> provedButBreaks = new ArrayList<>();
        List<String> refusedButRuns = new ArrayList<>();
        int notAsWritten = 0;
        int run = 0;
        try (TestService service = new TestService("--belfry.ucx.info=" + Tools.tool("ucx-1.22", "ucx_info")).start()) {
            List<Map<String, String>> settings = new ArrayList<>(KNOWN);
            settings.addAll(
                    draw(service.bean(InstalledUcx.class).current().dialect().keys()));
            for (Map<String, String> setting : settings) {
                Api.Response answer = service.admin()
                        .put("config?dryRun=probe", Json.MAPPER.writeValueAsString(Map.of("ucx", setting)));
                boolean proved = answer.status() == 200
                        && answer.json().at("/extent/missing").isEmpty();
                PerftestPair.Result job = pair.run(directory.resolve("job"), setting);
                String said = answer.json().path("detail").asString("");
                System.out.printf(
                        "%s: %s, %s. %s %s%n",
                        setting, proved ? "proved" : "refused", job.ran() ? "runs" : "breaks", answer.codes(), said);
                run += job.ran() ? 1 : 0;
                if (proved && !job.ran()) {
                    provedButBreaks.add(setting + "\n" + job.log());
                } else if (!proved
                        && job.ran()
                        && !answer.codes().isEmpty()
                        && NOT_AS_WRITTEN.contains(answer.codes().get(0))) {
                    notAsWritten++;
                } else if (!proved && job.ran()) {
                    refusedButRuns.add(setting + " " + said);
                }
            }
            System.out.printf(
                    "Seed %d: of %d settings, %d break the job and %d of those were proved; %d run, and of those %d were refused as out of range and %d otherwise.%n",
                    SEED,
                    settings.size(),
                    settings.size() - run,
                    provedButBreaks.size(),
                    run,
                    notAsWritten,
                    refusedButRuns.size());
            assertThat(run).as("settings under which the job runs").isBetween(1, settings.size() - 2);
        }
        assertThat(provedButBreaks).isEmpty();
        assertThat(refusedButRuns).hasSizeLessThanOrEqualTo(run / 100);
    }

    /** One value for each of some keys. Keys that load code or write to a path are left out, since no apply takes them. */
    private static List<Map<String, String>> draw(KeyTable table) {
        Random random = new Random(SEED);
        List<UcxKey> keys = table.keys().stream()
                .filter(key -> key.aliasOf() == null
                        && key.help() != null
                        && !edges(key).isEmpty())
                .filter(key -> !UcxEntries.isUnsafe(key.name())
                        && Variable.named(key.name()).isEmpty())
                .sorted(Comparator.comparing(UcxKey::name))
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(keys, random);
        return IntStream.range(0, SETTINGS)
                .mapToObj(at -> keys.get(at % keys.size()))
                .map(key -> Map.of(
                        key.name(), edges(key).get(random.nextInt(edges(key).size()))))
                .toList();
    }

    /** Values that are well formed, and as far from the usual as the syntax allows. */
    private static List<String> edges(UcxKey key) {
        List<String> values = switch (key.syntax().kind()) {
            case BOOL -> List.of("y", "n");
            case TERNARY, TERNARY_AUTO -> List.of("yes", "no", "try");
            case ON_OFF_AUTO -> List.of("on", "off");
            case INT, UINT, ULONG, ULONG_AUTO -> List.of("0", "1", "2", "8", "255", "65536");
            case FLOAT, POSITIVE_AUTO -> List.of("0.01", "1", "100");
            case SIZE -> List.of("0", "1", "64", "64K", "inf");
            case TIME, TIME_AUTO -> List.of("0", "1us", "1ms", "100s");
            case BANDWIDTH -> List.of("1MBps", "1000GBps");
            case CHOICE, UINT_CHOICE, FLAGS -> key.syntax().words();
            default -> List.of();
        };
        return values.stream().filter(value -> !value.equals(key.byDefault())).toList();
    }
}
