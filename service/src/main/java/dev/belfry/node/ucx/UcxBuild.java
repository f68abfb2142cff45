package dev.belfry.node.ucx;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.belfry.common.files.FileStamp;
import dev.belfry.common.findings.Code;
import dev.belfry.common.text.Text;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.Rail;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.model.settings.Settings;
import dev.belfry.node.agent.Agent;
import dev.belfry.node.agent.PeerQueue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/** One build of UCX: what it says of itself, what it makes of a staged file, and a trial job with it. */
public final class UcxBuild {
    /**
     * How long callers wait for a build to describe itself, counted from when it was asked. After that they go on
     * without the description.
     */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final Duration RETRY_AFTER = Duration.ofMinutes(1);

    /** The agent's deadline for a job is this many times that of ucx_info, since a job visits every rail. */
    private static final int JOB_TIMEOUTS = 6;

    private static final String LOADERS_CHOICE = "libucp.so.0";

    /**
     * One request for the build's description, which may still be running.
     *
     * @param stamp identifies the program that was asked
     * @param patience how long callers wait for the answer, counted from {@code askedNs}
     * @param meanwhile what is known until it answers
     */
    private record Question(
            String stamp, long askedNs, Duration patience, Description meanwhile, CompletableFuture<Answer> answer) {

        Answer now() {
            return answer.isDone() && !answer.isCompletedExceptionally() ? answer.join() : new Answer(meanwhile, "");
        }

        boolean librariesChanged() {
            Answer known = now();
            return !known.libraryStamp().equals(known.description().stamp());
        }

        /** A UCX that was absent is asked for again too, since no file of a libucp can be watched until it is found. */
        boolean isDueForRetry() {
            UcxInstallation ucx = now().description().installation();
            return answer.isDone()
                    && (ucx.error() != null || ucx.path() == null)
                    && System.nanoTime() - askedNs > RETRY_AFTER.toNanos();
        }
    }

    /** A description, with the stamp that its libraries had when it was given. */
    private record Answer(Description description, String libraryStamp) {}

    /**
     * The build as far as it is known.
     *
     * @param stamp changes when one of its programs or libraries is replaced
     */
    public record Known(UcxInstallation installation, String stamp) {}

    private final String name;
    private final Sandbox sandbox;
    private final List<String> launcher;
    private final Agent agent;
    private @Nullable Question question;

    UcxBuild(String name, Sandbox sandbox, List<String> launcher, Agent agent) {
        this.name = name;
        this.sandbox = sandbox;
        this.launcher = launcher;
        this.agent = agent;
    }

    /** The build's name in {@code belfry.ucx.info} or {@code belfry.ucx.also}. */
    public String name() {
        return name;
    }

    /**
     * What is known of the build now, without waiting. A build that has changed is asked again, and has no version
     * until it answers.
     */
    public Known known() {
        Question asked = question();
        Answer answer = asked.now();
        return new Known(answer.description().installation(), asked.stamp() + answer.libraryStamp());
    }

    /** As {@link #known}, but it waits a few seconds for a build that has just been asked. */
    public UcxInstallation current() {
        Question asked = question();
        try {
            asked.answer().get(asked.askedNs() + asked.patience().toNanos() - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (TimeoutException | ExecutionException unanswered) {
            // The description says that it has not answered.
        }
        return asked.now().description().installation();
    }

    /** Why no trial job can be run with it, if that is so. {@code ucx} is its description. */
    public Optional<String> whyNoJob(UcxInstallation ucx, Node node) {
        if (ucx.path() == null) {
            return Optional.of(name.equals("none") ? "belfry.ucx.info is none" : "no UCX is installed");
        } else if (ucx.version() == null) {
            return Optional.of(ucx.path() + " cannot be asked: " + ucx.error());
        } else if (info().filter(info -> info.aarch64() != node.cpu().aarch64()).isPresent()) {
            return Optional.of(
                    "the agent runs as %1$s, and this UCX is built for another CPU: name one for %1$s with belfry.ucx.info"
                            .formatted(node.cpu().arch()));
        } else if (!ucx.dialect().version().mergesFiles()) {
            return Optional.of("the trial job needs UCX 1.12 or later");
        }
        return Optional.of("no port is active")
                .filter(reason -> node.activeRails().isEmpty());
    }

    /**
     * Has the agent run the trial job.
     *
     * @param staged a ucx.conf that outranks the build's own files
     * @param rails the only ones that the job may use; empty for all
     * @param until the step after which to stop, or null for all
     * @param patience how long a hang may last, or null for the job's own limit
     */
    public JobReport runJob(
            byte[] staged,
            Map<String, String> environment,
            List<Rail> rails,
            int threads,
            @Nullable String until,
            @Nullable Duration patience) {
        return run(new JobRequest(
                library(),
                new String(staged, ISO_8859_1),
                environment,
                rails.stream().map(Rail::toString).toList(),
                threads,
                until,
                patience == null ? null : Math.toIntExact(patience.toMillis()),
                sandbox.timeout().toMillis() * JOB_TIMEOUTS,
                false));
    }

    /** Has the agent start one rank of the trial job, which then waits for another node's. It does not wait itself. */
    public PeerQueue offerJob(byte[] staged, List<Rail> rails, int threads, Duration patience, Duration timeout) {
        return PeerQueue.open(
                agent,
                "job",
                new JobRequest(
                        library(),
                        new String(staged, ISO_8859_1),
                        Map.of(),
                        rails.stream().map(Rail::toString).toList(),
                        threads,
                        null,
                        Math.toIntExact(patience.toMillis()),
                        timeout.toMillis(),
                        true));
    }

    /** What ucx_info makes of {@code staged}, which should give it {@code settings}. */
    public ReadBack readBack(byte[] staged, Settings settings) {
        UcxInfo info = info().orElse(null);
        UcxInstallation ucx = current();
        if (info == null) {
            return ReadBack.unobserved(
                    ucx.path() == null ? "no UCX is installed" : "this UCX has no ucx_info", settings, List.of());
        } else if (!ucx.dialect().version().mergesFiles()) {
            return ReadBack.unobserved("before 1.12, UCX cannot be shown a staged file", settings, List.of());
        }
        try {
            return ReadBack.of(info.configuration(staged, settings, ucx.dialect()), settings, ucx.dialect());
        } catch (IOException e) {
            return ReadBack.failed(info.program(), Text.cause(e), settings, ucx);
        }
    }

    /**
     * The libucp or program that the trial job should use. Null leaves the choice to the agent's loader, since the
     * service may not see the agent's files.
     */
    private @Nullable String library() {
        return info().isEmpty()
                ? named().map(Path::toString).orElse(null)
                : question()
                        .now()
                        .description()
                        .libucp()
                        .filter(Files::exists)
                        .orElse(info().orElseThrow().program())
                        .toString();
    }

    private JobReport run(JobRequest request) {
        return agent.run("job", request, JobReport.class, done -> {});
    }

    /**
     * The build's ucx_info. Empty if it has none, or if only the agent can see it, as when the agent has a container of
     * its own.
     */
    private Optional<UcxInfo> info() {
        return UcxInfo.find(name).filter(Files::exists).map(program -> new UcxInfo(program, sandbox, launcher));
    }

    private Optional<Path> named() {
        return UcxInfo.isPath(name) ? Optional.of(Path.of(name).toAbsolutePath()) : Optional.empty();
    }

    /** The latest request for the build's description. A new one is made if the last is out of date, or has failed. */
    private synchronized Question question() {
        Optional<UcxInfo> info = info();
        Optional<Path> program = info.map(UcxInfo::program).or(this::named);
        String stamp = program.map(FileStamp::of).orElse("");
        Question last = question;
        if (last == null || !last.stamp().equals(stamp) || last.librariesChanged()) {
            String path = program.map(Path::toString).orElse(LOADERS_CHOICE);
            return ask(info, stamp, PATIENCE, Description.failed(path, "it has not answered yet"));
        } else if (last.answer().isCompletedExceptionally() && agent.status().up()) {
            // The agent describes a build that has no ucx_info. It was away at the last request, and is back now.
            return ask(info, stamp, PATIENCE, last.now().description());
        } else if (last.isDueForRetry()) {
            // No caller waits for a retry, since a build that has hung once will probably hang again.
            return ask(info, stamp, Duration.ZERO, last.now().description());
        }
        return last;
    }

    private Question ask(Optional<UcxInfo> info, String stamp, Duration patience, Description meanwhile) {
        SimpleAsyncTaskExecutor background = new SimpleAsyncTaskExecutor("ucx-info-");
        background.setDaemon(true);
        CompletableFuture<Description> description = name.equals("none")
                ? CompletableFuture.completedFuture(Description.NONE)
                : CompletableFuture.supplyAsync(
                        () -> info.map(UcxInfo::describe).orElseGet(this::describeByLoading), background);
        question = new Question(
                stamp,
                System.nanoTime(),
                patience,
                meanwhile,
                description.thenApply(said -> new Answer(said, said.stamp())));
        return question;
    }

    /**
     * Describes a build that has no ucx_info by running the trial job's first step, which loads the library and opens
     * no device.
     */
    private Description describeByLoading() {
        String path = named().map(Path::toString).orElse(null);
        JobReport report = run(new JobRequest(
                path,
                null,
                Map.of(),
                List.of(),
                1,
                "load",
                null,
                sandbox.timeout().toMillis(),
                false));
        JobReport.Loaded loaded = report.ucx();
        if (report.passed() && loaded != null && loaded.library() != null && loaded.version() != null) {
            Path real = Path.of(loaded.library());
            // UCX finds its ucx.conf beside the name by which it was loaded, which may be a link.
            Path libucp = named().stream()
                    .flatMap(given -> Stream.of(
                            given, given.resolve("lib64/" + LOADERS_CHOICE), given.resolve("lib/" + LOADERS_CHOICE)))
                    .filter(link -> ConfFiles.same(link, real))
                    .findFirst()
                    .orElse(real);
            return Description.ofLibrary(libucp, loaded.version());
        }
        return path == null && report.found(Code.UCX_UNAVAILABLE)
                ? Description.NONE
                : Description.failed(path == null ? LOADERS_CHOICE : path, String.valueOf(report.reason()));
    }
}
