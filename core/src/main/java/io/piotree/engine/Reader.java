package io.piotree.engine;

import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A pinned version, for as long as a snapshot or a cursor is open.
 *
 * <p>Another thread may end it at any time, after which its extents can be reused. So a read takes no lock, but checks
 * when it is done, or has failed, that the reader is still open.
 */
public final class Reader implements AutoCloseable {
    private final Readers readers;
    private final Health health;
    private final String what;
    private final AtomicReference<@Nullable Version> version;
    private volatile boolean expired;
    private final AtomicReference<@Nullable Runnable> whenEnded = new AtomicReference<>();

    /** Takes over a pin. */
    Reader(Readers readers, Health health, Version pinned, String what) {
        this.readers = readers;
        this.health = health;
        this.what = what;
        this.version = new AtomicReference<>(pinned);
    }

    /** The id that a tree of this name had, or one that stands for an empty tree. */
    public int findTree(String name) throws EndedReaderException {
        return version().catalogue().find(name);
    }

    public List<String> treeNames() throws EndedReaderException {
        return version().catalogue().names();
    }

    /** Throws why the reader can no longer be used, if it cannot. */
    void check() throws EndedReaderException {
        version();
    }

    @Override
    public void close() {
        Version pinned = version.getAndSet(null);
        if (pinned != null) {
            pinned.epoch().unpin();
            readers.remove(this);
            runWhenEnded();
        }
    }

    Version version() throws EndedReaderException {
        Version pinned = version.get();
        health.checkOpen();
        if (pinned != null) {
            return pinned;
        }
        if (expired) {
            throw readers.expired();
        }
        throw new IllegalStateException("the " + what + " is closed");
    }

    @Nullable
    Version versionOrNull() {
        return version.get();
    }

    /** Lets the owner drop whatever else of the version it holds. It runs once: now, if the reader has ended. */
    void whenEnded(Runnable action) {
        whenEnded.set(action);
        if (version.get() == null) {
            runWhenEnded();
        }
    }

    private void runWhenEnded() {
        Runnable action = whenEnded.getAndSet(null);
        if (action != null) {
            action.run();
        }
    }

    void expire() {
        expired = true;
        close();
    }
}
