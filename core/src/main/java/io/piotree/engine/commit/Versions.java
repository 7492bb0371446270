package io.piotree.engine.commit;

import io.piotree.engine.config.Settings;
import io.piotree.engine.memory.Reservation;
import io.piotree.engine.memory.Share;
import io.piotree.engine.version.QueueMemory;
import io.piotree.engine.version.Version;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** The latest version, the pinning of it, and the account of its OPQ's memory. It changes under the write lock. */
public final class Versions {
    public interface QueueRead<T> {
        T from(Version version) throws IOException;
    }

    /** A smaller OPQ stays in the processor's cache, where a page is cheap to move. */
    private static final long ROOMY = 16 << 20;

    private final Share memory;
    private final QueueMemory pages;
    private final Reservation beyondTheQueue;
    private volatile Version current;

    /** Opened by the next version, if anyone waits for one. */
    private @Nullable CountDownLatch next;

    Versions(Settings settings, Share memory, Version first) {
        this.memory = memory;
        this.pages = new QueueMemory(settings.speriod(), settings.queuePageBytes(), settings.queueBytes());
        this.beyondTheQueue = memory.reservation();
        this.current = first;
        memory.afterUpdate();
        account();
    }

    Version current() {
        return current;
    }

    public QueueMemory pages() {
        return pages;
    }

    /** The current version, whose extents and pages stay as they are until it is unpinned. */
    public Version pin() {
        while (true) {
            Version version = current;
            version.pin();
            if (!version.isPast()) {
                return version;
            }
            version.unpin();
        }
    }

    /** Reads the current version's OPQ, without keeping any space from being used again. */
    public <T> T readQueue(QueueRead<T> read) throws IOException {
        while (true) {
            Version version = current;
            version.pinQueue();
            try {
                if (!version.isPast()) {
                    return read.from(version);
                }
            } finally {
                version.unpinQueue();
            }
        }
    }

    /** What opens once there is a later version, or {@link #wake} is called. Call with the write lock. */
    public CountDownLatch next() {
        if (next == null) {
            next = new CountDownLatch(1);
        }
        return next;
    }

    /** Likewise. */
    public void wake() {
        if (next != null) {
            next.countDown();
            next = null;
        }
    }

    void publish(Version version) {
        boolean flushed = version.epoch() != current.epoch();
        boolean resized = version.queueBytes() != current.queueBytes();
        current = version;
        wake();
        if (pages.afterChange() > memory.keptPagesLimit() / 16 || flushed) {
            reclaim();
        } else if (resized) {
            account();
        }
    }

    void reclaim() {
        pages.reclaim(current, same -> current = same);
        account();
    }

    void close() {
        wake();
        pages.close();
        beyondTheQueue.close();
    }

    private void account() {
        beyondTheQueue.set(Math.max(0, pages.bytes() - current.queueBytes()));
        memory.setQueueBytes(current.queueBytes(), pages.idleBytes());
        pages.editor().setRoomy(2 * current.queueBytes() + ROOMY < memory.queueLimit());
    }
}
