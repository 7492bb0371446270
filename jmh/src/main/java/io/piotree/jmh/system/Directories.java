package io.piotree.jmh.system;

import io.piotree.io.os.Abi;
import io.piotree.io.os.Jna;
import io.piotree.io.os.Linux;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** Whole-directory operations. A store may delete files while they run. */
public final class Directories {
    private Directories() {}

    /** The lengths of the files in a flat directory, added up. */
    public static long size(Path directory) {
        return list(directory).stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    /** The same, with those in its subdirectories. */
    public static long deepSize(Path directory) {
        return list(directory).stream()
                .mapToLong(file ->
                        Files.isDirectory(file) ? deepSize(file) : file.toFile().length())
                .sum();
    }

    /** Writes out what the files of a flat directory have in the page cache. */
    public static void sync(Path directory) {
        for (Path file : list(directory)) {
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ)) {
                channel.force(true);
            } catch (IOException e) {
                if (Files.exists(file)) {
                    throw new UncheckedIOException(e);
                }
            }
        }
    }

    /** Takes the files of a flat directory, which nobody has open, out of the page cache. */
    public static void evict(Path directory) {
        sync(directory);
        for (Path file : list(directory)) {
            Uncheck.run(() -> {
                Abi abi = Jna.load();
                int descriptor = (int) Linux.check(Linux.open(abi, file, Linux.O_RDONLY), "opening " + file);
                long result = Linux.call(abi.fadvise(), descriptor, 0, 0, Linux.FADV_DONTNEED);
                Linux.close(abi, descriptor);
                Linux.check(result, "evicting " + file);
            });
        }
    }

    /** Deletes a file or a tree, if it exists. Links are not followed. */
    static void delete(Path path) {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            list(path).forEach(Directories::delete);
        }
        Uncheck.run(() -> Files.deleteIfExists(path));
    }

    private static List<Path> list(Path directory) {
        try (Stream<Path> files = Uncheck.apply(Files::list, directory)) {
            return files.toList();
        }
    }
}
