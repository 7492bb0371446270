package io.piotree.io.local;

import io.piotree.io.Backend;
import io.piotree.io.BackendChoice;
import io.piotree.io.Bookmarks;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
import io.piotree.io.lock.DirectoryLock;
import io.piotree.io.lock.LockedBytes;
import io.piotree.io.os.Channels;
import io.piotree.io.os.Jna;
import io.piotree.io.os.Shortages;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real directory. It picks its backend by reading the first file that it opens. */
public final class LocalDisk implements Disk {
    private static final boolean WINDOWS = System.getProperty("os.name", "").startsWith("Windows");

    private record Held(DirectoryLock lock, String dataFile) {}

    private final Path directory;
    private final @Nullable Backend forced;
    private final boolean readOnly;
    private final Geometry geometry;
    // Set once, under this object's monitor.
    private volatile @Nullable BackendProbe probed;
    private volatile @Nullable Held held;

    /**
     * A directory that is made if it is absent.
     *
     * @param backend the backend to force, or null for the first that passes a probe
     */
    public static Disk writable(Path directory, @Nullable Backend backend) throws IOException {
        return new LocalDisk(directory, backend, false);
    }

    /** The same, for a directory that must exist, and in which nothing is changed or synced. */
    public static Disk readOnly(Path directory, @Nullable Backend backend) throws IOException {
        return new LocalDisk(directory, backend, true);
    }

    private LocalDisk(Path directory, @Nullable Backend forced, boolean readOnly) throws IOException {
        this.directory = directory;
        this.forced = forced;
        this.readOnly = readOnly;
        // For the lock and the buffers, on any backend. It comes first because it checks for a shortage, in which the
        // JDK's own channels would also fail to load for good.
        Jna.loadIfPossible();
        if (!readOnly) {
            makeDurably(directory.toAbsolutePath());
        } else if (!Files.isDirectory(directory)) {
            throw new IOException(directory + (Files.exists(directory) ? " is not a directory" : " does not exist"));
        }
        geometry = Geometry.of(directory);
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
    private static void syncName(Path directory) throws IOException {
        try {
            Path parent = directory.toRealPath().getParent();
            if (parent != null) {
                sync(parent);
            }
        } catch (IOException e) {
            // The parent is not ours: it may be unreadable, or on a read-only file system that has no sync.
            Shortages.rethrowIfPassing(e);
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
        } catch (UncheckedIOException e) {
            throw new IOException("listing " + directory + ": " + e.getMessage(), e);
        }
    }

    @Override
    public void create(String name, int size) throws IOException {
        Path path = resolve(name);
        Files.deleteIfExists(path);
        Channels.open(path, Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE))
                .close();
        try (DiskFile file = PortableFile.open(path, false, false, geometry, () -> {})) {
            file.grow(size);
        }
    }

    @Override
    public synchronized DiskFile open(String name, Access access) throws IOException {
        Path path = resolve(name);
        if (!Files.isRegularFile(path)) {
            throw new NoSuchFileException(path.toString());
        }
        Runnable whenClosed = () -> {};
        Held now = held;
        if (now != null && name.equals(now.dataFile())) {
            now.lock().checkData(directory, name);
            whenClosed = now.lock()::renewData;
        }
        BackendProbe backend = probed;
        if (backend == null) {
            backend = BackendProbe.run(path, readOnly, geometry, forced, whenClosed);
            probed = backend;
        }
        return backend.needsNativeFiles()
                ? NativeFile.open(path, access, readOnly, geometry, backend, whenClosed)
                : PortableFile.open(path, access == Access.DIRECT, readOnly, geometry, whenClosed);
    }

    private Path resolve(String name) throws IOException {
        Held now = held;
        if (now != null) {
            now.lock().check(directory);
        }
        return directory.resolve(name);
    }

    @Override
    public void rename(String from, String to) throws IOException {
        Files.move(resolve(from), resolve(to), StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(resolve(name));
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
    public Closeable lock(String lockFile, String dataFile) throws IOException {
        Held taken = new Held(DirectoryLock.acquire(directory, lockFile, dataFile, readOnly), dataFile);
        held = taken;
        AtomicBoolean released = new AtomicBoolean();
        return () -> {
            if (!released.getAndSet(true)) {
                held = null;
                taken.lock().release();
            }
        };
    }

    @Override
    public Bookmarks bookmarks(String name) throws IOException {
        return LockedBytes.open(resolve(name), !readOnly);
    }

    @Override
    public BackendChoice backend() {
        if (probed == null) {
            throw new IllegalStateException("the backend is chosen when the first file is opened");
        }
        return probed.choice();
    }
}
