package io.piotree.engine.read;

import io.piotree.engine.config.Settings;
import io.piotree.engine.feed.FeedGapException;
import io.piotree.engine.flush.FlushScheduler;
import io.piotree.engine.flush.Mender;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.version.FeedState;
import io.piotree.engine.version.Version;
import java.io.IOException;

/**
 * Gives out positions in the change feed, and readers of it. Asking for either starts the feed. Safe across threads.
 */
public record Feeds(StoreParts store, FlushScheduler flusher, Mender mender, ReadPath reads) {
    /** Once it has been given out, no crash can give it to another moment.
     *
     * @param generation the store's, from before the snapshot was taken. Mending may move the last writes in the log.
     */
    public long positionOf(PinnedView snapshot, int generation) throws IOException {
        Version version = snapshot.version();
        start();
        syncUpTo(version.lsn());
        if (store.health().generation() != generation) {
            throw new FeedGapException("the store has had to recover from a fault since the snapshot was taken");
        }
        checkKept(store.commits().current(), version.position());
        return version.position();
    }

    public int generation() {
        return store.health().generation();
    }

    public FeedReader from(long position) throws IOException {
        store.health().checkOpen();
        long latest = store.commits().current().position();
        if (position < 0 || position > latest) {
            throw new IllegalArgumentException(
                    "position " + position + " is not of this store, whose latest is " + latest);
        }
        start();
        checkKept(store.commits().current(), position);
        return new FeedReader(this, position);
    }

    void syncUpTo(long lsn) throws IOException {
        if (store.journal().synced() < lsn) {
            mender.ensureWritable();
            store.commits().sync();
        }
    }

    /** A store that is only read may have no feed, and then nothing has changed since its last moment. */
    static void checkKept(Version version, long position) throws FeedGapException {
        FeedState feed = version.catalogue().feed();
        long start = feed.isOn() ? feed.start() : version.position();
        if (position < start) {
            throw new FeedGapException("the change feed now starts at position " + start + ", after " + position
                    + ". Copy a new snapshot, and follow from its position");
        }
    }

    private void start() throws IOException {
        if (store.health().isFollower()) {
            throw new UnsupportedOperationException(
                    "a follower has no change feed: read that in the process that writes");
        } else if (store.settings().changeRetention() == 0) {
            throw new IllegalStateException("the store has no change feed, since its retention is set to 0");
        } else if (!isOn() && !store.health().isReadOnly()) {
            mender.ensureWritable();
            flusher.exclusively(() -> {
                if (!isOn()) {
                    store.feed().retain(Settings.USUAL_RETENTION);
                }
            });
        }
    }

    private boolean isOn() {
        return store.commits().current().catalogue().feed().isOn();
    }
}
