package io.piotree.tool;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.backup.BackupDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Checks the paths that commands are given, before anything is opened or made. */
final class Directories {
    /** A directory is a store once it has this file. */
    static final String DATA_FILE = "piotree.data";
    /** Holds a store that is being made. */
    static final String UNFINISHED = "unfinished";

    private static final String LOST_AND_FOUND = "lost+found";

    private Directories() {}

    /** A store that has lost files counts, so that it is reported as damaged. */
    static void requireStore(Path directory) throws IOException {
        if (Files.notExists(directory)) {
            throw new RefusedException(directory + ": no such directory");
        }
        List<String> names = names(directory);
        if (!names.contains(DATA_FILE)) {
            refuseUnfinished(directory, names);
            if (holdsBackups(directory)) {
                throw new RefusedException(directory + " holds backups, not a store: the restore command makes one");
            } else if (names.contains("piotree.new") || !names.contains("piotree.redo-log")) {
                throw new RefusedException(directory + " is not a piotree store");
            }
        }
    }

    static boolean holdsBackups(Path directory) throws IOException {
        return Files.isDirectory(directory) && names(directory).stream().anyMatch(BackupDirectory::isOwn);
    }

    static void requireVacant(Path directory) throws IOException {
        if (Files.exists(directory, LinkOption.NOFOLLOW_LINKS)) {
            List<String> names = names(directory);
            refuseUnfinished(directory, names);
            if (!names.isEmpty()) {
                throw new RefusedException(
                        directory + " is not empty, and nothing is overwritten: name a new directory");
            }
        } else {
            requireParent(directory);
        }
    }

    /** For a directory in which a command makes scratch files. */
    static void requireWritable(Path directory) {
        if (!Files.isDirectory(directory)) {
            throw new RefusedException(
                    directory + (Files.exists(directory) ? " is not a directory" : ": no such directory"));
        } else if (!Files.isWritable(directory)) {
            throw new RefusedException(directory + " is not writable");
        }
    }

    /** Returns where the file would really be. It must still be made by a call that fails if it exists. */
    static Path requireNewFile(Path file) throws IOException {
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new RefusedException(file + " exists, and nothing is overwritten: name a new file");
        }
        Path parent = requireNonNull(file.toAbsolutePath().getParent());
        requireWritable(parent);
        return parent.toRealPath().resolve(requireNonNull(file.getFileName()));
    }

    private static void requireParent(Path path) {
        Path parent = path.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(parent)) {
            throw new RefusedException(parent + ": no such directory");
        }
    }

    /** Call once the target is known to exist, or its parent is. */
    static void requireOutside(Path store, Path target) throws IOException {
        Path existing = Files.exists(target) ? target : target.toAbsolutePath().getParent();
        if (existing != null && existing.toRealPath().startsWith(store.toRealPath())) {
            throw new RefusedException(target + " is inside the store: name a place outside it");
        }
    }

    static List<String> names(Path directory) throws IOException {
        try (Stream<Path> paths = Files.list(directory)) {
            return paths.map(path -> String.valueOf(path.getFileName()))
                    .filter(name -> !name.equals(LOST_AND_FOUND))
                    .sorted()
                    .toList();
        } catch (NotDirectoryException e) {
            throw new RefusedException(directory + " is not a directory");
        }
    }

    private static void refuseUnfinished(Path directory, List<String> names) {
        if (names.contains(UNFINISHED) && names.stream().allMatch(name -> name.matches(UNFINISHED + "|piotree\\..*"))) {
            throw new RefusedException(
                    directory + " holds a copy that has not finished: if it was stopped, empty the directory");
        }
    }
}
