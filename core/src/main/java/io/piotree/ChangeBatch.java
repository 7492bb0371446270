package io.piotree;

import io.piotree.engine.Engine;
import io.piotree.engine.feed.Batch;
import io.piotree.engine.feed.Event;
import io.piotree.engine.read.FeedReader;
import java.util.Iterator;
import java.util.NoSuchElementException;

/**
 * The changes of one commit: a single write, a batch, a transaction, a bulk load, or a tree's drop or rename. Applied
 * in order, they have its effect. Range deletes come first, and writes that it overwrote itself may be left out.
 *
 * <p>A commit too large for the log is read as it is iterated, which needs the feed to be open, and can throw what that
 * does.
 */
public final class ChangeBatch implements Iterable<Change> {
    private final Engine engine;
    private final FeedReader reader;
    private final Batch batch;

    ChangeBatch(Engine engine, FeedReader reader, Batch batch) {
        this.engine = engine;
        this.reader = reader;
        this.batch = batch;
    }

    /** Where to go on from once it has been dealt with, in this process or a later one. Positions rise, with gaps. */
    public long position() {
        return batch.position();
    }

    @Override
    public Iterator<Change> iterator() {
        return new Iterator<>() {
            private Iterator<Event> events = batch.events().iterator();
            private int pieces;

            @Override
            public boolean hasNext() {
                for (; !events.hasNext() && pieces < batch.pieces(); pieces++) {
                    events = Failures.call(engine, () -> reader.piece(batch, pieces))
                            .iterator();
                }
                return events.hasNext();
            }

            @Override
            public Change next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return new Change(events.next());
            }
        };
    }
}
