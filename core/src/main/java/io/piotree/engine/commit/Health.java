package io.piotree.engine.commit;

import io.piotree.storage.OutOfRoomException;
import io.piotree.tree.node.UnreadableNodeException;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Whether a store is open, and whether it still takes writes. Safe across threads. */
public final class Health {
    private final Path directory;
    // All written under this object's monitor, but for the last two.
    private volatile @Nullable Throwable failure;
    private volatile boolean readOnly;
    private volatile boolean mendable = true;
    private volatile boolean follows;
    private volatile int generation;
    private volatile boolean closed;
    private volatile @Nullable IOException lag;

    public Health(Path directory, boolean readOnly) {
        this.readOnly = readOnly;
        this.directory = directory;
    }

    public void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the store at " + directory + " is closed");
        }
    }

    public void checkWritable() throws IOException {
        checkOpen();
        if (readOnly) {
            throw new UnsupportedOperationException("the store at " + directory + " is open read-only");
        }
        checkNotFailed();
    }

    void checkNotFailed() throws IOException {
        Throwable cause = failure;
        if (cause != null) {
            throw new IOException(refusal(cause), cause);
        }
    }

    /** For a follower, with what has kept it from the writer's last moment, or null once it is there again. */
    public void setLag(@Nullable IOException cause) {
        lag = cause;
    }

    /** A follower that cannot follow would give answers of any age. */
    public void checkCurrent() throws IOException {
        IOException cause = lag;
        if (cause != null) {
            throw cause;
        }
    }

    public boolean isOpen() {
        return !closed;
    }

    public boolean isReadOnly() {
        return readOnly;
    }

    /** For a store that was writable only so as to recover. */
    public synchronized void makeReadOnly() {
        readOnly = true;
        mendable = false;
    }

    public synchronized void makeFollower() {
        follows = true;
    }

    public boolean isFollower() {
        return follows;
    }

    public boolean isWritable() {
        return !closed && !readOnly && !hasFailed();
    }

    public boolean hasFailed() {
        return failure != null;
    }

    public boolean needsMending() {
        return hasFailed() && mendable;
    }

    /** How often the store has been mended. Whatever was written but not logged in an earlier one may be lost. */
    public int generation() {
        return generation;
    }

    public void checkGeneration(int since) throws IOException {
        if (generation != since) {
            throw overtaken();
        }
    }

    IOException overtaken() {
        return new IOException("the store at " + directory + " had to recover from a fault during this write");
    }

    /** Until it is mended, writes are refused: memory and disk may disagree, and only recovery can tell how. */
    public void fail(Throwable cause) {
        fail(cause, generation);
    }

    /** For a caller without the flush lock or the write lock, whose fault may have been mended already. */
    void fail(Throwable cause, int since) {
        synchronized (this) {
            if (leavesAllAsItWas(cause) || since != generation || failure != null) {
                return;
            }
            failure = cause;
        }
        log(refusal(cause), cause);
    }

    private static boolean leavesAllAsItWas(Throwable cause) {
        return cause instanceof OutOfRoomException || cause instanceof UnreadableNodeException;
    }

    /** Runs work on the files, under the flush lock. */
    public void orFail(Commits.Action<IOException> work) throws IOException {
        try {
            work.run();
        } catch (IOException | RuntimeException | Error e) {
            fail(e);
            throw e;
        }
    }

    /** For a cause that no recovery in this process can cure. */
    public void failForGood(Throwable cause) {
        synchronized (this) {
            mendable = false;
            failure = cause;
        }
        log(refusal(cause), cause);
    }

    /** A try at mending has failed, and refusals now give its cause. */
    public synchronized void failAgain(Throwable cause) {
        failure = cause;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the monitor.
    public void mended() {
        synchronized (this) {
            generation++;
            failure = null;
        }
        warn("has recovered, and takes writes again");
    }

    public void warn(String what, Throwable cause) {
        log("the store at " + directory + " " + what + ": " + cause.getMessage(), cause);
    }

    public void warn(String what) {
        log("the store at " + directory + " " + what, null);
    }

    public void close() {
        closed = true;
    }

    public OutOfRoomException outOfRoom() {
        return new OutOfRoomException(directory);
    }

    // Found only when it is needed, since the logging system is slow to start.
    private static void log(String warning, @Nullable Throwable cause) {
        System.getLogger("io.piotree").log(System.Logger.Level.WARNING, warning, cause);
    }

    private String refusal(Throwable cause) {
        return "the store at " + directory + " refuses writes until "
                + (mendable ? "this fault passes: " : "it is reopened: ")
                + (cause instanceof IOException ? cause.getMessage() : cause);
    }
}
