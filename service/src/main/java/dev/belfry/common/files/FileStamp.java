package dev.belfry.common.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;

/** Tells, for the price of one stat, whether a file may have changed. */
public final class FileStamp {
    private FileStamp() {}

    /**
     * The file's stamp, which differs after any write, rename or change of mode, even one that puts the modification
     * time back. A missing file is given its directory's stamp, so that a file that was created and deleted between two
     * looks is noticed too.
     */
    public static String of(Path file) {
        try {
            return file + " " + new TreeMap<>(Files.readAttributes(file, "unix:ino,size,ctime,lastModifiedTime"));
        } catch (IOException e) {
            Path directory = file.toAbsolutePath().getParent();
            return file + " is missing" + (directory == null ? "" : " from " + of(directory));
        }
    }

    public static List<String> ofEach(List<String> files) {
        return files.stream().map(Path::of).map(FileStamp::of).toList();
    }
}
