package io.piotree.kafka.state;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.kafka.streams.processor.StateStore;

/** What a supplier asks of a store's local state. */
public interface Plan {
    Layout layout();

    /** For how many milliseconds entries are kept behind the latest. */
    long retention();

    /** Whether Kafka's cache counts on the layout's segments. Otherwise a store keeps those that it has. */
    boolean needsItsSegments();

    /** A new store of Kafka's own, which this one stands in for. */
    StateStore rocksDb();

    /** Copies all that such a store holds. It is open, and its files are in this directory. */
    void copy(StateStore rocksDb, Path directory, LocalState into) throws IOException;
}
