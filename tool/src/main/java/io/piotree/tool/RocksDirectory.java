package io.piotree.tool;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The files of a RocksDB database, held still for reading. A read-only open takes no lock, and beside a writer it may
 * miss writes or lose a file midway. So this shares the lock that a writer needs alone, which changes no file.
 */
final class RocksDirectory implements AutoCloseable {
    private static final Pattern WAL = Pattern.compile("\\d+\\.log");
    /** Any write changes one of these. A writer that the lock turns away changes only its LOG. */
    private static final Pattern STATE = Pattern.compile("CURRENT|MANIFEST-\\d+|" + WAL);

    private final Path path;
    private final Path wal;
    private final boolean hasWal;
    private final RocksOptionsFile options;
    private final List<String> state;
    private final @Nullable FileChannel lock;

    private RocksDirectory(Path path, @Nullable Path wal, @Nullable FileChannel lock) throws IOException {
        this.path = path;
        this.lock = lock;
        if (lock != null && lock.tryLock(0, Long.MAX_VALUE, true) == null) {
            throw new RefusedException(path + " is open in another process: stop that, or import a checkpoint");
        }
        this.options = RocksOptionsFile.latestIn(path);
        this.wal = wal == null ? path : wal;
        this.hasWal = names(this.wal).stream().anyMatch(WAL.asMatchPredicate());
        if (!hasWal) {
            refuseIfWalIsElsewhere(wal);
        }
        this.state = state();
    }

    /** @param wal null if the user has not said where the write-ahead log is */
    static RocksDirectory hold(Path path, @Nullable Path wal) throws IOException {
        if (!names(path).contains("CURRENT")) {
            throw new RefusedException(path + " is not a RocksDB database: it has no file named CURRENT");
        }
        // A checkpoint has none.
        Path lockFile = path.resolve("LOCK");
        FileChannel lock = Files.exists(lockFile) ? FileChannel.open(lockFile, StandardOpenOption.READ) : null;
        try {
            return new RocksDirectory(path, wal, lock);
        } catch (IOException | RuntimeException e) {
            try (lock) {
                throw e;
            }
        }
    }

    Path path() {
        return path;
    }

    Path wal() {
        return wal;
    }

    boolean hasWal() {
        return hasWal;
    }

    RocksOptionsFile options() {
        return options;
    }

    /** Catches a writer that the lock did not keep out. That, and not damage, is then the cause of any failure. */
    void whileUnchanged(Progress.Work work) throws IOException {
        try {
            work.run();
        } catch (IOException e) {
            requireUnchanged();
            throw e;
        }
        requireUnchanged();
    }

    @Override
    public void close() throws IOException {
        if (lock != null) {
            lock.close();
        }
    }

    /** The recorded place is not followed: if this directory is a copy, the log there is the original's. */
    private void refuseIfWalIsElsewhere(@Nullable Path named) throws IOException {
        String recorded = options.walDirectory();
        if (named == null && !recorded.isEmpty()) {
            throw new RefusedException(path + " kept its write-ahead log, which has the latest writes, in " + recorded
                    + ": say where that is now with --wal-dir");
        } else if (named != null && !Files.isSameFile(named, path)) {
            throw new RefusedException(
                    named + " has no write-ahead log: to import without one, give --wal-dir " + path);
        }
    }

    private void requireUnchanged() throws IOException {
        if (!state().equals(state)) {
            throw new RefusedException(
                    path + " changed while it was read: stop what writes to it, or import a checkpoint");
        }
    }

    private List<String> state() throws IOException {
        List<String> files = new ArrayList<>();
        for (Path directory : List.of(path, wal)) {
            for (String name : names(directory)) {
                if (STATE.matcher(name).matches()) {
                    // These give 0 for a file that has just gone, which is a change like any other.
                    var file = directory.resolve(name).toFile();
                    files.add(name + " " + file.length() + " " + file.lastModified());
                }
            }
        }
        return files;
    }

    private static List<String> names(Path directory) throws IOException {
        if (Files.notExists(directory)) {
            throw new RefusedException(directory + ": no such directory");
        }
        return Directories.names(directory);
    }
}
