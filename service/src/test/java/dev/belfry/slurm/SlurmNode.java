package dev.belfry.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.belfry.testing.Api;
import dev.belfry.testing.Command;
import dev.belfry.testing.ScratchHost;
import dev.belfry.testing.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.awaitility.core.ThrowingRunnable;

/**
 * A one-node cluster with Belfry's .deb installed, set up from the blocks of docs/how-to/slurm.md. It has a real munge,
 * slurmctld and slurmd. This class stands in for systemd, and the software NIC for the card.
 */
record SlurmNode(ScratchHost host) implements AutoCloseable {
    private static final String SITE = """
            ClusterName=test
            SlurmctldHost=scratch(127.0.0.1)
            CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
            ProctrackType=proctrack/linuxproc
            SelectType=select/cons_tres
            SlurmdParameters=config_overrides
            MpiDefault=none
            MailProg=/bin/true
            StateSaveLocation=/var/spool/slurmctld
            SlurmdSpoolDir=/var/spool/slurmd
            SlurmctldLogFile=/var/log/slurmctld.log
            SlurmdLogFile=/var/log/slurmd.log
            NodeName=n1 NodeHostname=scratch NodeAddr=127.0.0.1 CPUs=2
            PartitionName=all Nodes=n1 Default=yes
            """;

    /** Whatever opens the card does so through belfry-simulate, with the faults in /run/card/options. */
    private static final String CARD = """
            mkdir -m 755 /run/card
            touch /run/card/options
            cd /usr/lib/belfry/libexec
            mv belfry-simulate belfry-simulate.real
            mv belfry-try belfry-try.real
            cat >belfry-simulate <<'END'
            #!/bin/sh
            exec "$0.real" --loopback-only --fault port-down-while=/run/card/down $(cat /run/card/options) "$@"
            END
            cat >belfry-try <<'END'
            #!/bin/sh
            case $LD_PRELOAD in *softnic*) exec "$0.real" "$@" ;; esac
            echo "$*" >>/run/card/trials
            exec "${0%/*}/belfry-simulate" -- "$0.real" "$@"
            END
            chmod 755 belfry-simulate belfry-try
            install -m 666 /dev/null /run/card/trials
            """;

    private static final String SLURM = """
            # Slurm resolves addresses only on a host that has one besides 127.0.0.1.
            ip address add 127.0.0.2/8 dev lo
            useradd --create-home --base-dir /var/home alice
            mkdir -p /etc/slurm /etc/munge /run/munge /var/{lib,log}/munge /var/spool/slurm{d,ctld}
            ln -s slurmstepd-wlm /usr/sbin/slurmstepd
            echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
            printf '%s' "$0" >/etc/slurm/slurm.conf
            mungekey
            munged --force
            slurmctld-wlm
            slurmd-wlm
            """;

    private static final String SERVE = """
            install -d -o belfry -g belfry -m 755 /run/belfry /etc/ucx
            install -d -o belfry -g belfry -m 750 /var/lib/belfry
            setpriv --reuid belfry --regid belfry --init-groups env -i PATH=/usr/bin \
                belfry serve --config /etc/belfry/belfry.yaml --simulate --belfry.publish.allow-simulated=true \
                --management.server.address=127.0.0.1 --belfry.canary.interval=8s --belfry.drift.interval=1s \
                --belfry.agent.completion-wait=2s --belfry.agent.handshake-timeout=30s >>/var/log/belfry.log 2>&1 &
            echo $! >/run/belfry.pid
            """;

    static SlurmNode start(Path directory) throws IOException {
        Tools.system("dpkg-deb");
        Tools.require(Tools.CHECKOUT.resolve(".tools/glibc-2.28"));
        ScratchHost host = ScratchHost.isolated(directory.resolve("root"));
        try {
            host.add("slurm");
            String deb = Command.of(Tools.CHECKOUT.resolve("scripts/package"), "deb", "", directory)
                    .run()
                    .ok()
                    .strip();
            host.command("dpkg", "--force-depends", "--force-unsafe-io", "--install", deb)
                    .run()
                    .ok();
            host.sh(CARD);
            // The tests cannot wait a minute for each health check, or three seconds for each batch job.
            String lines = howTo("ini")
                    .get(0)
                    .replace("HealthCheckInterval=60", "HealthCheckInterval=3")
                    .replace("SchedulerParameters=", "SchedulerParameters=batch_sched_delay=0,sched_interval=1,");
            host.command("bash", "-ec", SLURM, SITE + lines).run().ok();
            return new SlurmNode(host);
        } catch (RuntimeException | AssertionError e) {
            host.close();
            throw e;
        }
    }

    /** The how-to's blocks in that language. */
    static List<String> howTo(String language) {
        return Pattern.compile("(?ms)^```" + language + "\n(.*?)^```")
                .matcher(Api.read(Tools.CHECKOUT.resolve("docs/how-to/slurm.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    /** Returns when systemd would let slurmd start. */
    void startService() {
        host.sh(SERVE);
        host.sh("$(sed -n 's/^ExecStartPost=-//p' /usr/lib/systemd/system/belfry.service) || true");
    }

    /** The card takes its faults when the agent starts. */
    void restartAgent() {
        String status = "belfry status --json | jq -r '.agent | .state, .pid'";
        String pid = host.sh(status).lines().toList().get(1);
        host.sh("kill -9 " + pid);
        until(() -> assertThat(host.sh(status)).startsWith("up").doesNotEndWith("\n" + pid));
    }

    void killService() {
        host.sh("pid=$(cat /run/belfry.pid); kill -9 $pid; while [ -e /proc/$pid ]; do sleep 0.1; done");
    }

    /** As an ordinary user, at home. */
    Command.Result user(String script) {
        return host.command(
                        List.of("setpriv", "--reuid=alice", "--regid=alice", "--init-groups", "env", "-i"),
                        List.of("HOME=/var/home/alice", "PATH=/usr/bin", "bash", "-ec", "cd; " + script))
                .run();
    }

    /** Such as {@code drained Belfry: ...}, or {@code idle none}. */
    String state() {
        return host.sh("sinfo --noheader --format '%T %E'");
    }

    void awaitState(String pattern) {
        until(() -> assertThat(state()).matches(pattern));
    }

    /** How many trial jobs were started by anything but the service. */
    int trials() {
        return Integer.parseInt(host.sh("wc -l </run/card/trials"));
    }

    void until(ThrowingRunnable assertion) {
        try {
            await().atMost(Duration.ofMinutes(2))
                    .pollInterval(Duration.ofMillis(250))
                    .untilAsserted(assertion);
        } catch (RuntimeException timeout) {
            throw new AssertionError(
                    timeout.getMessage() + "\n" + host.sh("tail -n 15 /var/log/{belfry,slurm*}.log || true"));
        }
    }

    @Override
    public void close() throws IOException {
        host.close();
    }
}
