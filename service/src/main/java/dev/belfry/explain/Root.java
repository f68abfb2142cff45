package dev.belfry.explain;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;

/** A process's view of the file system, such as /proc/PID/root. */
record Root(Path directory) {
    static final Root OURS = new Root(Path.of("/"));

    private static final int LINKS_MAX = 40;

    /** Follows links as that process would: an absolute one starts at its root, and none leads out of it. */
    Path resolve(Path inside) throws IOException {
        Deque<Path> left = new ArrayDeque<>();
        inside.forEach(left::addLast);
        Deque<Path> walked = new ArrayDeque<>();
        int links = 0;
        while (!left.isEmpty()) {
            Path name = left.removeFirst();
            if (name.toString().equals("..")) {
                walked.pollLast();
            } else if (Files.isSymbolicLink(join(walked).resolve(name))) {
                if (++links > LINKS_MAX) {
                    throw new FileSystemException(inside.toString(), null, "too many symbolic links");
                }
                Path target = Files.readSymbolicLink(join(walked).resolve(name));
                for (int at = target.getNameCount() - 1; at >= 0; at--) {
                    left.addFirst(target.getName(at));
                }
                if (target.isAbsolute()) {
                    walked.clear();
                }
            } else if (!name.toString().equals(".")) {
                walked.addLast(name);
            }
        }
        return join(walked);
    }

    private Path join(Deque<Path> names) {
        return names.stream().reduce(directory, Path::resolve);
    }
}
