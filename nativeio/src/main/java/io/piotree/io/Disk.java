package io.piotree.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * One directory of files. Every byte and every directory operation of a store passes through this interface and
 * {@link DiskFile}, so a test can put a simulated disk behind them. No call is disturbed by an interrupt.
 */
public interface Disk {
    /** Whether a file's bytes go through the operating system's cache. */
    enum Access {
        /** Bypass the cache where the file system allows it. Requests must be aligned. */
        DIRECT,
        /** Use the cache: a write of any size survives the process as soon as it returns. */
        BUFFERED,
        /** The same, for many small writes in a row: a native backend copies them into a mapping. */
        MAPPED
    }

    Path directory();

    /** Whether files are opened only to be read, and the lock is one that readers share. */
    boolean isReadOnly();

    /** The names in the directory, sorted. */
    List<String> list() throws IOException;

    /** Makes a file of {@code size} zeros, replacing any of that name. Nothing of it is durable yet. */
    void create(String name, int size) throws IOException;

    /** Opens a file that exists. The first one opened is also read to probe the backends. */
    DiskFile open(String name, Access access) throws IOException;

    /** Renames atomically. */
    void rename(String from, String to) throws IOException;

    /** Does nothing if the file is absent. */
    void delete(String name) throws IOException;

    /** Makes earlier creations, renames and deletions durable. */
    void sync() throws IOException;

    /**
     * Locks the directory against this and other processes until the result is closed, whichever files are opened and
     * closed meanwhile. Should its path come to name another directory, nothing there can be opened or changed.
     *
     * @param lockFile an empty file, which a writer makes if it is absent
     * @param dataFile a file that the directory cannot do without, though it may have yet to be made
     * @throws LockedException at once, if it is locked
     */
    Closeable lock(String lockFile, String dataFile) throws IOException;

    /** Opens those that are kept by a file which exists, and which nothing else opens. It needs no lock. */
    Bookmarks bookmarks(String name) throws IOException;

    /** The backend in use. Known once a file has been opened. It may improve, if it was chosen in a shortage. */
    BackendChoice backend();
}
