package dev.belfry.explain;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.belfry.common.input.TypedText;
import dev.belfry.common.text.Json;
import dev.belfry.model.machine.AgentInfo;
import dev.belfry.model.machine.AgentStatus;
import dev.belfry.model.machine.Cpu;
import dev.belfry.model.machine.Node;
import dev.belfry.model.machine.UcxInstallation;
import dev.belfry.node.ucx.InstalledUcx;
import dev.belfry.store.state.Installation;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** This node, for a command that has no service to ask. */
public final class LocalNode {
    private static final Duration ANSWER_MAX = Duration.ofSeconds(20);
    private static final AgentStatus NO_AGENT = new AgentStatus(AgentStatus.State.DOWN, false, null, null, 0, null);

    private LocalNode() {}

    /** The UCX that BELFRY_UCX_INFO names, as for the service, or else the one on PATH. */
    public static UcxInstallation ucx(Map<String, String> environment) {
        return InstalledUcx.ask(environment.getOrDefault("BELFRY_UCX_INFO", ""));
    }

    /** The node as Belfry's agent describes it, when it is run as the calling user. */
    public static Node inspect() {
        Path agent = new Installation(System.getProperty("belfry.home", "."), "").resolve("bin/belfry-agent");
        if (!Files.isExecutable(agent) || System.getProperty("belfry.home") == null) {
            return unseen();
        }
        try {
            Process process = new ProcessBuilder(agent.toString(), "info")
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            CompletableFuture.delayedExecutor(ANSWER_MAX.toSeconds(), TimeUnit.SECONDS)
                    .execute(process::destroyForcibly);
            try (InputStream in = process.getInputStream()) {
                JsonNode answer = Json.MAPPER.readTree(TypedText.readBytes(in));
                return answer.has("devices") ? of(Json.MAPPER.treeToValue(answer, AgentInfo.class)) : unseen();
            }
        } catch (IOException | JacksonException noAnswer) {
            return unseen();
        }
    }

    /** With no agent to ask, only the CPU is known. */
    static Node unseen() {
        boolean aarch64 = System.getProperty("os.arch").equals("aarch64");
        boolean ls64 = aarch64 && cpuFeatures().contains("ls64");
        Cpu cpu = new Cpu(
                aarch64 ? "aarch64" : System.getProperty("os.arch").replace("amd64", "x86_64"),
                new Cpu.Ls64(ls64, "unknown", null));
        return of(new AgentInfo("", false, System.getProperty("os.version"), -1, false, cpu, null, List.of()));
    }

    private static Node of(AgentInfo info) {
        return Node.of("localhost", info, UcxInstallation.NONE, NO_AGENT);
    }

    private static List<String> cpuFeatures() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"), ISO_8859_1)) {
            return List.of(lines.filter(line -> line.startsWith("Features"))
                    .findFirst()
                    .orElse("")
                    .split("\\s"));
        } catch (IOException e) {
            return List.of();
        }
    }
}
