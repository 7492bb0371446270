package io.piotree;

import io.piotree.engine.Engine;
import io.piotree.engine.feed.Batch;
import io.piotree.engine.read.FeedReader;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A store's committed batches, in order and each once. It gives only what is durable, so where writes are not synced it
 * syncs them itself. It keeps nothing from being freed. One thread uses it at a time, and any may close it.
 */
public final class ChangeFeed implements AutoCloseable {
    private static final Duration LONGEST_WAIT = Duration.ofDays(36_500);

    private final Engine engine;
    private final FeedReader reader;
    private long position;

    ChangeFeed(Engine engine, FeedReader reader, long position) {
        this.engine = engine;
        this.reader = reader;
        this.position = position;
    }

    /**
     * The next batch, or null if none comes in this time. With zero it has every write that returned before the call.
     *
     * @throws ReaderExpiredException if it has fallen behind the store's {@linkplain StoreOptions#withChangeRetention
     *     retention}
     * @throws IllegalStateException if it or its store is closed, even during the wait
     */
    public @Nullable ChangeBatch poll(Duration timeout) throws InterruptedException {
        try {
            Batch batch = reader.next(
                    timeout.isNegative()
                            ? 0
                            : timeout.compareTo(LONGEST_WAIT) < 0 ? timeout.toNanos() : LONGEST_WAIT.toNanos());
            if (batch == null) {
                return null;
            }
            position = batch.position();
            return new ChangeBatch(engine, reader, batch);
        } catch (IOException e) {
            throw Failures.of(engine, e);
        }
    }

    /** That of the last batch that it gave, or else the one that it started from. */
    public long position() {
        return position;
    }

    /** Does nothing if it is closed already. */
    @Override
    public void close() {
        reader.close();
    }
}
