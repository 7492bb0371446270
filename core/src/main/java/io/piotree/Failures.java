package io.piotree;

import io.piotree.cipher.KeyMismatchException;
import io.piotree.engine.Engine;
import io.piotree.engine.commit.Commits.Action;
import io.piotree.engine.commit.IoCall;
import io.piotree.engine.feed.FeedGapException;
import io.piotree.engine.follow.DismissedException;
import io.piotree.io.DamagedFileException;
import io.piotree.io.LockedException;
import io.piotree.io.NoSpaceException;
import io.piotree.storage.OutOfRoomException;
import io.piotree.tree.node.UnmergedException;
import io.piotree.tree.node.UnreadableNodeException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;

/** Turns the engine's checked exceptions into the API's. */
final class Failures {
    private Failures() {}

    /** Runs work on an open store. The hottest calls catch for themselves, which spares them a lambda. */
    static <T> T call(Engine engine, IoCall<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw of(engine, e);
        }
    }

    static void run(Engine engine, Action<IOException> work) {
        try {
            work.run();
        } catch (IOException e) {
            throw of(engine, e);
        }
    }

    /** For a call on an open store, which another thread may have closed under it. */
    static StoreException of(Engine engine, IOException e) {
        engine.checkOpen();
        return of(e);
    }

    /** For an open or a backup, where even a write that failed for want of room has harmed nothing. */
    static StoreException ofNewFiles(IOException e) {
        return e instanceof NoSpaceException ? new DiskFullException(messageOf(e), e) : of(e);
    }

    static StoreException of(IOException e) {
        if (e instanceof UnreadableNodeException && e.getCause() instanceof IOException cause) {
            return of(cause);
        }
        String message = messageOf(e);
        if (e instanceof DamagedFileException damage) {
            return new CorruptionException(damage);
        } else if (e instanceof OutOfRoomException) {
            return new DiskFullException(message, e);
        } else if (e instanceof UnmergedException unmerged) {
            return new MergeException(unmerged);
        } else if (e instanceof FeedGapException || e instanceof DismissedException) {
            return new ReaderExpiredException(message, e);
        } else if (e instanceof KeyMismatchException) {
            return new WrongKeyException(message, e);
        } else if (e instanceof LockedException) {
            return new StoreLockedException(message, e);
        }
        return new StoreException(message, e);
    }

    // Some of the JDK's exceptions give only a path, or nothing.
    private static String messageOf(IOException e) {
        if (e instanceof AccessDeniedException) {
            return e.getMessage() + ": permission denied";
        }
        boolean bare = e.getMessage() == null || (e instanceof FileSystemException file && file.getReason() == null);
        return bare ? e.toString() : String.valueOf(e.getMessage());
    }
}
