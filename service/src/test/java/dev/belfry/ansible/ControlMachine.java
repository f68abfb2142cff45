package dev.belfry.ansible;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.common.text.Json;
import dev.belfry.testing.Command;
import dev.belfry.testing.Ports;
import dev.belfry.testing.ScratchHost;
import dev.belfry.testing.TestService;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Runs the shipped playbooks, as alice, through a real sshd on loopback. Every node is that sshd with its own service. */
record ControlMachine(ScratchHost host, Path directory) implements AutoCloseable {
    private static final String SSHD = """
            cd "$0"
            useradd --system sshd 2>/dev/null || true
            useradd --non-unique --uid 0 --shell /bin/sh --home-dir "$0" --password '*' deploy
            mkdir /run/sshd
            ssh-keygen -q -t ed25519 -N '' -f key
            /usr/sbin/sshd -f /dev/null -h "$0/key" -o "ListenAddress 127.0.0.1:$1" -o "AuthorizedKeysFile $0/key.pub" \
                -o 'StrictModes no' -o 'AuthenticationMethods publickey' -o 'MaxSessions 50' -E sshd.log
            echo "[127.0.0.1]:$1 $(cat key.pub)" >known_hosts
            """;

    /** The inventory starts with the host {@code gone}, on whose port nothing listens. */
    static ControlMachine start(Path directory) throws IOException {
        Tools.system("ssh");
        ScratchHost host = ScratchHost.onOurLoopback(directory.resolve("root"));
        host.add("sshd");
        int port = Ports.reserve();
        host.command("bash", "-ec", SSHD, directory, port).run().ok();
        // sshd's command ends before sshd listens.
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() ->
                        assertThat(directory.resolve("sshd.log")).content().contains("Server listening"));
        Files.writeString(
                directory.resolve("hosts"), """
                [all:vars]
                ansible_host=127.0.0.1
                ansible_port=%d
                ansible_user=deploy
                ansible_ssh_private_key_file=%s/key
                ansible_ssh_common_args=-F /dev/null -o UserKnownHostsFile=%2$s/known_hosts
                ansible_python_interpreter=%s
                [cluster]
                gone ansible_port=%d
                """.formatted(port, directory, Tools.system("python3"), Ports.reserve()));
        return new ControlMachine(host, directory);
    }

    void add(String name, TestService node) throws IOException {
        String line = "%s belfry_url=%s belfry_token_file=%s belfry_desired_file=%s%n"
                .formatted(name, node.admin().url(), node.stateDir().resolve("admin.token"), desiredFile(name));
        Files.writeString(directory.resolve("hosts"), line, StandardOpenOption.APPEND);
    }

    Path desiredFile(String node) {
        return directory.resolve(node + ".yaml");
    }

    Command playbook(String name, Map<String, Object> variables, String... options) {
        return host.command(
                        Tools.system("ansible-playbook"),
                        "--inventory=" + directory.resolve("hosts"),
                        "--extra-vars=" + Json.MAPPER.writeValueAsString(variables),
                        Tools.CHECKOUT.resolve("config/ansible").resolve(name),
                        List.of(options))
                .env("HOME", directory)
                .env("SUDO_USER", "alice")
                .env("ANSIBLE_STDOUT_CALLBACK", "belfry")
                .env("ANSIBLE_PIPELINING", "true")
                .env("ANSIBLE_LOCAL_TEMP", directory)
                .env("ANSIBLE_REMOTE_TEMP", directory)
                .env("ANSIBLE_SSH_CONTROL_PATH_DIR", "/run/ssh-control")
                .env("PYTHONDONTWRITEBYTECODE", "1")
                .env("LC_ALL", "C.UTF-8");
    }

    @Override
    public void close() throws IOException {
        host.close();
    }
}
