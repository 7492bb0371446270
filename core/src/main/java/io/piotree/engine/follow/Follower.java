package io.piotree.engine.follow;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.config.Alarm;
import io.piotree.engine.config.Background;
import io.piotree.engine.flush.FlushScheduler;
import io.piotree.engine.flush.StoreParts;
import io.piotree.io.Bookmarks;
import io.piotree.recovery.JournalFollower;
import io.piotree.storage.Counter;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.RejectedExecutionException;

/** Keeps a store that is only read up with the process that writes it, a round at a time. Safe across threads. */
public final class Follower implements Closeable {
    private final StoreParts store;
    private final FlushScheduler flusher;
    private final Path directory;
    private final Alarm soon;
    /** For after a failure, since the next round reads the whole log again. */
    private final Alarm later;

    // All guarded by the flush lock.
    private final HeldRoots held;
    private final StoreMirror mirror;
    private final JournalFollower journal;

    /** It takes over the bookmarks. */
    public Follower(StoreParts store, FlushScheduler flusher, Bookmarks bookmarks, Path directory) {
        this.store = store;
        this.flusher = flusher;
        this.directory = directory;
        this.held = new HeldRoots(bookmarks, store.caches().nodes(), directory);
        store.data().watchWith(held::readFloor);
        this.mirror = new StoreMirror(store, held);
        this.journal = store.journal().follower(mirror);
        this.soon = new Alarm(store.settings().background(), Background::inAMoment, this::schedule);
        this.later = new Alarm(store.settings().background(), Background::inASecond, this::schedule);
    }

    /** Returns once it shows every write that was in the log at the call. It then goes on by itself. */
    public void start() throws IOException {
        boolean more = step();
        for (long horizon = journal.horizon(); more && journal.redone() < horizon; ) {
            more = step();
        }
        soon.startIf(true);
    }

    /** One round. Returns whether there may be more already. */
    public boolean step() throws IOException {
        flusher.lock();
        try {
            boolean[] more = {false};
            if (store.health().isOpen()) {
                // A fresh start goes back to a checkpoint, and readers must not.
                long shown = store.commits().current().lsn();
                store.commits().locked(() -> {
                    more[0] = journal.advance();
                    while (true) {
                        if (mirror.mustStartAfresh()) {
                            store.counters().add(Counter.FRESH_STARTS, 1);
                            journal.close();
                        } else if (!more[0] || journal.redone() >= shown) {
                            break;
                        }
                        more[0] = journal.advance();
                    }
                    mirror.publish();
                });
                store.health().setLag(null);
            }
            return more[0];
        } catch (IOException | RuntimeException | Error e) {
            store.health()
                    .setLag(
                            e instanceof IOException io
                                    ? io
                                    : new IOException("following " + directory + " has failed: " + e, e));
            throw e;
        } finally {
            flusher.unlock();
        }
    }

    /** Call with the flush lock. */
    @Override
    public void close() throws IOException {
        journal.close();
        held.close();
    }

    private void schedule() {
        try {
            requireNonNull(store.settings().background()).helpers().execute(this::stepInBackground);
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            stepInBackground();
        }
    }

    private void stepInBackground() {
        try {
            while (step()) {
                // Until it has caught up.
            }
            soon.startIf(store.health().isOpen());
        } catch (IOException | RuntimeException | Error e) {
            // Its readers hear of it.
            later.startIf(store.health().isOpen());
        }
    }
}
