package dev.belfry.shell.jobs;

import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.text.Ranges;
import dev.belfry.explain.Explanation;
import dev.belfry.explain.KeySetting;
import dev.belfry.explain.SlurmJob;
import dev.belfry.model.effective.Effective;
import dev.belfry.model.effective.ThreadMode;
import dev.belfry.model.settings.Key;
import dev.belfry.model.ucxconf.UcxVersion;
import dev.belfry.shell.command.Call;
import dev.belfry.shell.command.Groups;
import dev.belfry.shell.command.Meanings;
import dev.belfry.shell.exit.Failure;
import dev.belfry.shell.terminal.Output;
import dev.belfry.shell.terminal.Style;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.validator.constraints.Range;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.CommandGroup;
import org.springframework.shell.core.command.annotation.Option;

@CommandGroup(name = Groups.JOBS)
public final class ExplainCommand {
    @Command(name = "explain", description = "Say what UCX will do for a job, to the file and line", help = """
                    explain
                    explain --job 1207
                    explain --pid 4242 --thread-mode single""")
    void explain(
            CommandContext context,
            @Option(description = "a running job; by default one started from here")
                    @Range(min = 1, max = Integer.MAX_VALUE)
                    @Nullable
                    Long pid,
            @Option(description = "a Slurm job, for its processes on this node") @Nullable String job,
            @Option(longName = "thread-mode", description = Meanings.THREAD_MODE) @Nullable ThreadMode threadMode,
            @Option(longName = "ucx-version", description = Meanings.UCX_VERSION) @Nullable UcxVersion ucxVersion) {
        Call call = Call.of(context);
        ThreadMode threads = requireNonNullElse(threadMode, ThreadMode.ANY);
        if (job != null && pid != null) {
            throw Failure.usage("--job and --pid each name what to explain.", "Give one of them.");
        } else if (job != null) {
            show(call, SlurmJob.explain(job, call.env(), ucxVersion, threads));
            return;
        }
        Explanation explanation = Explanation.ofProcess(pid, call.env(), ucxVersion, threads);
        call.out().json(explanation);
        show(call.out(), explanation);
        call.failOn(explanation.findings());
    }

    private static void show(Call call, SlurmJob job) {
        Output out = call.out();
        out.json(job);
        for (SlurmJob.Processes alike : job.processes()) {
            String pids = Ranges.fold(alike.pids().stream().map(String::valueOf).toList());
            out.gap();
            out.line(
                    Style.BOLD.of((alike.pids().size() == 1 ? "Process " : "Processes ") + pids),
                    alike.revision() == null ? "" : ", under Belfry's revision " + alike.revision());
            show(out, alike.explanation());
        }
        call.failOn(job.findings());
    }

    private static void show(Output out, Explanation explanation) {
        String files = explanation.files().isEmpty() ? "no ucx.conf" : String.join(", then ", explanation.files());
        out.line("UCX ", explanation.ucxVersion(), " reads ", files, Output.simulated(explanation.simulated()), ".");
        alike(explanation).forEach((lines, transports) -> {
            out.gap();
            out.line(Style.BOLD.of(String.join(", ", transports)));
            lines.forEach(out::line);
        });
        out.gap();
        explanation.keys().forEach(key -> lines(key).forEach(out::line));
        out.gap();
        out.findings(explanation.findings());
    }

    /** Groups this UCX's transports by the lines that explain them, so that the same lines are printed once. */
    private static Map<List<Style.Span>, List<String>> alike(Explanation explanation) {
        UcxVersion version = UcxVersion.parse(explanation.ucxVersion()).orElse(UcxVersion.NEWEST);
        Map<List<Style.Span>, List<String>> alike = new LinkedHashMap<>();
        explanation.transports().forEach((transport, modes) -> {
            if (version.has(transport)) {
                List<Style.Span> lines = explanation.unopened().contains(transport)
                        ? List.of(Style.FAINT.of("  not opened: UCX_TLS leaves it out"))
                        : lines(modes);
                alike.computeIfAbsent(lines, absent -> new ArrayList<>()).add(transport.word());
            }
        });
        return alike;
    }

    private static List<Style.Span> lines(Effective.Modes modes) {
        List<Style.Span> lines = new ArrayList<>(lines(Key.MMIO_MODE, modes.mmioMode()));
        Effective.Setting copy = modes.bfCopyMode();
        if (copy.source().variable() != null || Boolean.TRUE.equals(copy.honouredByUcx())) {
            lines.addAll(lines(Key.BF_COPY_MODE, copy));
        }
        if (modes.error() != null) {
            lines.add(Style.BAD.of("  fails to open: " + modes.error()));
        }
        return lines;
    }

    private static List<Style.Span> lines(KeySetting key) {
        String value = key.value().isEmpty() ? "empty" : key.value();
        List<Style.Span> lines =
                new ArrayList<>(List.of(Style.PLAIN.of(key.name() + " is " + value + place(key.source()))));
        key.shadows().forEach(loser -> lines.add(Style.FAINT.of("  shadows " + loser.value() + from(loser.source()))));
        return lines;
    }

    private static List<Style.Span> lines(Key key, Effective.Setting setting) {
        boolean ignored = Boolean.FALSE.equals(setting.honouredByUcx());
        List<Style.Span> lines = new ArrayList<>();
        lines.add(Style.PLAIN.of("  " + key.name() + " is " + setting.value() + from(setting.source())
                + (ignored ? ", which this UCX ignores" : "")));
        setting.shadows()
                .forEach(loser -> lines.add(Style.FAINT.of("    shadows " + loser.value() + from(loser.source()))));
        setting.resolved().stream()
                .filter(each -> !ignored && !each.value().equals(setting.value()))
                .collect(Collectors.groupingBy(
                        each -> each.value() + each.reason(), LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(cases -> lines.add(
                        Style.PLAIN.of("    -> " + cases.get(0).value() + conditions(cases, setting.resolved()) + ": "
                                + cases.get(0).reason())));
        return lines;
    }

    /**
     * Names the devices, paths and thread modes in which {@code some} of the resolved values differ from {@code all}.
     */
    private static String conditions(List<Effective.Resolved> some, List<Effective.Resolved> all) {
        String conditions = Stream.<Function<Effective.Resolved, @Nullable Object>>of(
                        Effective.Resolved::device, Effective.Resolved::path, Effective.Resolved::threadMode)
                .filter(part -> !words(some, part).equals(words(all, part)))
                .map(part -> words(some, part))
                .collect(Collectors.joining("; "));
        return conditions.isEmpty() ? "" : " (" + conditions + ")";
    }

    private static String words(List<Effective.Resolved> cases, Function<Effective.Resolved, @Nullable Object> part) {
        return cases.stream()
                .map(each -> Style.Span.of(part.apply(each)).text())
                .distinct()
                .collect(Collectors.joining(", "));
    }

    private static String from(Effective.Source source) {
        return source.variable() == null ? " by default" : " from " + source.variable() + place(source);
    }

    private static String place(Effective.Source source) {
        return source.file() == null ? " in the environment" : " at " + source.file() + ":" + source.line();
    }
}
