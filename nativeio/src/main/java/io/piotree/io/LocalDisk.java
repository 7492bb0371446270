package io.piotree.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real directory. It picks its backend by reading the first file that it opens. */
final class LocalDisk implements Disk {
    private static final boolean WINDOWS = System.getProperty("os.name", "").startsWith("Windows");

    private final Path directory;
    private final @Nullable Backend forced;
    private final boolean readOnly;
    // Both are set once, under this object's monitor.
    private @Nullable BackendChoice choice;
    private @Nullable Geometry geometry;

    LocalDisk(Path directory, @Nullable Backend forced, boolean readOnly) throws IOException {
        this.directory = directory;
        this.forced = forced;
        this.readOnly = readOnly;
        if (!readOnly) {
            makeDurably(directory.toAbsolutePath());
        } else if (!Files.isDirectory(directory)) {
            throw new IOException(directory + (Files.exists(directory) ? " is not a directory" : " does not exist"));
        }
    }

    private static void makeDurably(Path directory) throws IOException {
        if (Files.isDirectory(directory)) {
            syncName(directory);
            return;
        }
        Path parent = directory.getParent();
        if (parent == null || Files.exists(directory)) {
            throw new IOException(directory + " is not a directory");
        }
        makeDurably(parent);
        Files.createDirectories(directory);
        sync(parent);
    }

    /** Whoever made the directory, the caller or a process that was then killed, may not have synced its parent. */
    private static void syncName(Path directory) {
        try {
            Path parent = directory.toRealPath().getParent();
            if (parent != null) {
                sync(parent);
            }
        } catch (IOException e) {
            // The parent is not ours: it may be unreadable, or on a read-only file system that has no sync.
        }
    }

    @Override
    public Path directory() {
        return directory;
    }

    @Override
    public boolean isReadOnly() {
        return readOnly;
    }

    @Override
    public List<String> list() throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
        }
    }

    @Override
    public void create(String name, int size) throws IOException {
        Path path = directory.resolve(name);
        Files.deleteIfExists(path);
        Files.createFile(path);
        try (DiskFile file = PortableFile.open(path, false, false, Geometry.of(directory))) {
            file.grow(size);
        }
    }

    @Override
    public synchronized DiskFile open(String name, Access access) throws IOException {
        Path path = directory.resolve(name);
        if (!Files.isRegularFile(path)) {
            throw new NoSuchFileException(path.toString());
        }
        if (geometry == null) {
            geometry = Geometry.of(directory);
        }
        if (choice == null) {
            choice = BackendProbe.choose(path, readOnly, geometry, forced);
        }

        return choice.backend() == Backend.PORTABLE
                ? PortableFile.open(path, access == Access.DIRECT, readOnly, geometry)
                : NativeFile.open(path, access, readOnly, geometry, QueuePool.of(choice.backend()));
    }

    @Override
    public void rename(String from, String to) throws IOException {
        Files.move(directory.resolve(from), directory.resolve(to), StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(directory.resolve(name));
    }

    @Override
    public void sync() throws IOException {
        sync(directory);
    }

    private static void sync(Path directory) throws IOException {
        // Windows cannot open a directory, and journals its changes itself.
        if (!WINDOWS) {
            try (AsynchronousFileChannel channel = Channels.open(directory, Set.of(StandardOpenOption.READ))) {
                channel.force(true);
            }
        }
    }

    @Override
    public Closeable lock(String name) throws IOException {
        // A copy may lack the file, and a reader makes none.
        return readOnly && !Files.exists(directory.resolve(name))
                ? () -> {}
                : DirectoryLock.acquire(directory, name, readOnly);
    }

    @Override
    public synchronized BackendChoice backend() {
        if (choice == null) {
            throw new IllegalStateException("the backend is chosen when the first file is opened");
        }
        return choice;
    }
}
