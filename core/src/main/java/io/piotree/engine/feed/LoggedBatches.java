package io.piotree.engine.feed;

import io.piotree.engine.version.Catalogue;
import io.piotree.entry.Bounds;
import io.piotree.entry.History;
import io.piotree.entry.Time;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.LoggedWrites;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import io.piotree.storage.DataReader;
import io.piotree.tree.node.NodeCache;
import io.piotree.tree.node.ValueReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The batches that a catalogue's archive has yet to get, from the redo log. One user at a time. */
public final class LoggedBatches implements AutoCloseable {
    private final LoggedWrites writes;
    private final Catalogue catalogue;
    private final ValueReader values;
    private final Time time;

    /** The caller keeps the catalogue's space from being used again. */
    public LoggedBatches(LoggedWrites writes, Catalogue catalogue, DataReader reader, Time time) {
        this.writes = writes;
        this.catalogue = catalogue;
        this.values = new ValueReader(reader, NodeCache.none());
        this.time = time;
    }

    /** Null after the last. */
    public @Nullable Batch next() throws IOException {
        for (List<LogicalRedo> parts = writes.next(); parts != null; parts = writes.next()) {
            List<Event> events = eventsOf(parts);
            if (!events.isEmpty()) {
                return Batch.of(writes.end() + catalogue.feed().offset(), events);
            }
        }
        return null;
    }

    /** Where that batch ends in the log. */
    public long end() {
        return writes.end();
    }

    @Override
    public void close() {
        writes.close();
    }

    private List<Event> eventsOf(List<LogicalRedo> parts) throws IOException {
        List<Event> events = new ArrayList<>(1);
        long bytes = 0;
        for (LogicalRedo part : parts) {
            for (FlushRange range : part.ranges()) {
                events.add(Event.ofRange(catalogue.tree(range.tree()).name(), Bounds.of(range)));
            }
            for (Operation operation : part.operations()) {
                Event event = Event.of(catalogue.tree(operation.tree()).name(), operation, values, time);
                events.add(event);
                bytes += event.bytes();
                if (bytes > History.LONGEST - 2L * Chunk.BYTES) {
                    throw new FeedGapException(
                            "a batch has over 1 GiB of large values, which the change feed cannot keep");
                }
            }
        }
        return events;
    }
}
