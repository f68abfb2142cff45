package dev.belfry.store.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.belfry.common.findings.Code;
import dev.belfry.common.findings.Finding;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** Whether anyone but root and the service's own user can change or read a file. It goes by owners and modes. */
public final class Access {
    private static final int GROUP_READ = 0040;
    private static final int GROUP_WRITE = 0020;
    private static final int OTHERS_READ = 0004;
    private static final int OTHERS_WRITE = 0002;
    private static final int STICKY = 01000;

    private static final int SELF = effectiveUid();

    /** The owner of / is root, also inside a user namespace, where root has another number. */
    private static final int ROOT = stat(Path.of("/")).orElseThrow().uid();

    /** A file's owner, group and mode. Their names are looked up only when needed, because that may query LDAP. */
    private record Stat(Path path, List<LinkOption> options, int uid, int gid, int mode) {
        boolean has(int bit) {
            return (mode & bit) != 0;
        }

        boolean isAnothers() {
            return uid != SELF && uid != 0 && uid != ROOT;
        }

        /** Root's group is trusted as root is, and a group that is named after its user has no other member. */
        boolean groupIsShared() {
            return gid != 0 && !group().equals(owner());
        }

        String owner() {
            return name("unix:owner", uid);
        }

        String group() {
            return name("unix:group", gid);
        }

        private String name(String attribute, int id) {
            try {
                return Files.getAttribute(path, attribute, options.toArray(LinkOption[]::new))
                        .toString();
            } catch (IOException removed) {
                return Integer.toString(id);
            }
        }
    }

    private Access() {}

    /** Why someone else can write {@code path}, or put another file in its place by changing a directory above it. */
    public static Optional<Finding> writableByOthers(Path path) {
        return writable(path, path, false)
                .or(() -> Stream.of(path, real(path))
                        .flatMap(each -> Stream.iterate(each.getParent(), Objects::nonNull, Path::getParent))
                        .distinct()
                        .flatMap(above -> writable(above, path, true).stream())
                        .findFirst());
    }

    /** As {@link #writableByOthers}, for an entry of a directory that has been checked. */
    public static Optional<Finding> entryWritableByOthers(Path entry) {
        return writable(entry, entry, false);
    }

    /** @param groupMay whether the site may share the file with a group, as it does a token for Prometheus */
    public static Optional<Finding> readableByOthers(Path secret, boolean groupMay) {
        return stat(secret)
                .filter(stat -> stat.has(OTHERS_READ) || (!groupMay && stat.has(GROUP_READ) && stat.groupIsShared()))
                .map(stat -> unsafe(
                        secret,
                        (stat.has(OTHERS_READ) ? "Every user" : "The group " + stat.group()) + " may read " + secret
                                + ".",
                        "Run chmod 600 on it, and replace the token, since it may have been copied."));
    }

    /**
     * @param stickySuffices true for a directory above the target, because nobody can rename another user's entry in a
     *     sticky directory
     */
    private static Optional<Finding> writable(Path step, Path target, boolean stickySuffices) {
        // Whoever owns a symbolic link chooses where it leads.
        Stat stat = stat(step, LinkOption.NOFOLLOW_LINKS)
                .filter(Stat::isAnothers)
                .or(() -> stat(step))
                .orElse(null);
        if (stat == null) {
            return Optional.empty();
        }
        String consequence = step.equals(target) ? "." : ", and so can replace " + target + ".";
        if (stat.isAnothers()) {
            return Optional.of(unsafe(
                    step,
                    "The user " + stat.owner() + " owns " + step + consequence,
                    "Run the service as that user, or choose another path. Change the owner only if you trust what is"
                            + " there."));
        }
        boolean open = stat.has(OTHERS_WRITE) || (stat.has(GROUP_WRITE) && stat.groupIsShared());
        if (!open || (stickySuffices && stat.has(STICKY))) {
            return Optional.empty();
        }
        return Optional.of(unsafe(
                step,
                (stat.has(OTHERS_WRITE) ? "Every user" : "The group " + stat.group()) + " may write " + step
                        + consequence,
                "Check what is there, and run chmod go-w " + step + ". Or choose another path."));
    }

    /**
     * Reads the UID from /proc. The JDK's UnixSystem says 0 for a user with no passwd entry, as a container's user
     * often is.
     */
    private static int effectiveUid() {
        try (Stream<String> status = Files.lines(Path.of("/proc/self/status"), ISO_8859_1)) {
            String ids =
                    status.filter(line -> line.startsWith("Uid:")).findFirst().orElseThrow();
            return Integer.parseUnsignedInt(ids.split("\t", -1)[2]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Finding unsafe(Path path, String message, String fix) {
        return Finding.error(Code.UNSAFE_PERMISSIONS, message, fix).inFile(path);
    }

    private static Path real(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException notThereYet) {
            return path;
        }
    }

    private static Optional<Stat> stat(Path path, LinkOption... options) {
        try {
            Map<String, Object> values = Files.readAttributes(path, "unix:uid,gid,mode", options);
            ToIntFunction<String> number = name -> (Integer) Objects.requireNonNull(values.get(name));
            return Optional.of(new Stat(
                    path,
                    List.of(options),
                    number.applyAsInt("uid"),
                    number.applyAsInt("gid"),
                    number.applyAsInt("mode")));
        } catch (IOException missing) {
            return Optional.empty();
        }
    }
}
