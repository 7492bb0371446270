package io.piotree.kafka.state;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;

import io.piotree.StoreException;
import io.piotree.kafka.state.Ledger.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.TaskCorruptedException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether what a directory holds can be used, takes over RocksDB's state, and otherwise empties the store.
 * Kafka Streams then restores it from the start of the changelog. A crash at any step leads the next open to the same
 * end.
 */
record Opening(Placement placement, Plan plan, Trees trees, RocksDbDirectory rocksDb) {
    private static final System.Logger LOG = System.getLogger("io.piotree.kafka");

    /** A global store does not say how many partitions it has, so they are tried until so many in a row have none. */
    private static final int PARTITIONS_TRIED = 1024;

    /** Returns the ledger that the store then has. */
    Ledger run() throws IOException {
        Ledger found = trees.readLedger();
        // Anything of ours that is there too is older, since this takes RocksDB's state away each time.
        Ledger ledger = rocksDb.hasState() ? replaceRocksDb() : judge(found);
        rocksDb.keepStandIn();
        if (!Release.GIVES_OFFSETS
                && (ledger.status() == Status.COMMITTED || !ledger.offsets().isEmpty())) {
            handOver(ledger.offsets());
            return write(ledger.at(Map.of())
                    .with(ledger.status() == Status.COMMITTED ? Status.CHECKPOINTED : ledger.status()));
        }
        return ledger;
    }

    private Ledger judge(@Nullable Ledger found) throws IOException {
        if (found == null) {
            return startEmpty(firstOffsets());
        } else if (!fits(found.layout())) {
            String clash = "it holds " + found.layout() + " but was opened for " + plan.layout();
            return rebuild(clash, placement.directory(), null);
        } else if (found.status() == Status.IN_DOUBT || (found.status() == Status.AHEAD && placement.exactlyOnce())) {
            warn("it was stopped with writes that had not been committed, so its entries are discarded");
            return startEmpty(firstOffsets());
        }
        boolean isKafkas = found.status() != Status.COMMITTED && found.offsets().isEmpty();
        Map<TopicPartition, Long> offsets = isKafkas ? checkpointFile().offsets() : found.offsets();
        if (!offsets.keySet().containsAll(firstOffsets().keySet())) {
            if (trees.entries().first() != null) {
                warn("it has no offset in its changelog, so its entries are discarded");
            }
            return startEmpty(firstOffsets());
        } else if (isKafkas && Release.GIVES_OFFSETS) {
            return write(found.at(offsets).with(found.status() == Status.AHEAD ? Status.AHEAD : Status.COMMITTED));
        }
        return found;
    }

    private boolean fits(Layout found) {
        return found.equals(
                plan.needsItsSegments() ? plan.layout() : plan.layout().withSegmentsOf(found));
    }

    private Ledger replaceRocksDb() throws IOException {
        Ledger ledger;
        try {
            ledger = importRocksDb();
        } catch (TaskCorruptedException e) {
            warn("RocksDB was stopped with writes that had not been committed");
            ledger = startEmpty(placement.startOfChangelog());
        } catch (StoreException | TooLongException e) {
            // A rebuild would fail in the same way.
            throw e;
        } catch (IOException | RuntimeException | LinkageError e) {
            ledger = rebuild("RocksDB's state cannot be read (" + e + ")", placement.rocksDbDirectory(), e);
        }
        LOG.log(INFO, placement + ": RocksDB's state is now in " + rocksDb.setAside() + ", which can be deleted");
        return ledger;
    }

    private Ledger importRocksDb() throws IOException {
        StateStore source = plan.rocksDb();
        try {
            if (Release.HAS_HEADERS
                    && (source instanceof HeadersBytesStore) != (plan.layout().format() == ValueFormat.WITH_HEADERS)) {
                throw new IOException("this release of Kafka gives its values in another form");
            }
            source.init(rocksDb.context(), source);
            Map<TopicPartition, Long> offsets = offsetsOf(source);
            if (placement.changelog() != null && offsets.isEmpty()) {
                warn("RocksDB's state has no offset in its changelog");
                return startEmpty(placement.startOfChangelog());
            }
            discard();
            LocalState copy = new LocalState(placement, plan.retention(), rocksDb, trees, Ledger.empty(plan.layout()));
            plan.copy(source, placement.rocksDbDirectory(), copy);
            copy.restored(source.getPosition());
            Ledger ledger = copy.commit(Status.COMMITTED, offsets);
            return write(ledger);
        } finally {
            source.close();
        }
    }

    private Map<TopicPartition, Long> offsetsOf(StateStore source) throws IOException {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        String topic = placement.changelog();
        int end = placement.isGlobal() ? PARTITIONS_TRIED : placement.partition() + 1;
        for (int i = Math.max(0, placement.partition()); Release.GIVES_OFFSETS && topic != null && i < end; i++) {
            Long offset = source.committedOffset(new TopicPartition(topic, i));
            if (offset != null && offset >= 0) {
                offsets.put(new TopicPartition(topic, i), offset);
                end = placement.isGlobal() ? i + PARTITIONS_TRIED : end;
            }
        }
        return offsets.isEmpty() ? checkpointFile().offsets() : offsets;
    }

    /** For state that cannot be read. With no changelog it is left as it is. */
    private Ledger rebuild(String problem, Path state, @Nullable Throwable cause) throws IOException {
        if (placement.changelog() == null) {
            throw new IOException(
                    problem + ", and there is no changelog to be rebuilt from. Use the store as before, or delete "
                            + state + " to start empty",
                    cause);
        }
        warn(problem);
        return startEmpty(placement.startOfChangelog());
    }

    /** The least that keeps Kafka from wiping the task. */
    private Map<TopicPartition, Long> firstOffsets() {
        return placement.needsOffset() ? placement.startOfChangelog() : Map.of();
    }

    private Ledger startEmpty(Map<TopicPartition, Long> offsets) {
        if (trees.hasEntries()) {
            discard();
        }
        return write(Ledger.empty(plan.layout()).at(offsets));
    }

    /** The old offsets must be gone for good before the entries are. */
    private void discard() {
        write(Ledger.empty(plan.layout()).with(Status.IN_DOUBT));
        trees.dropEntries();
    }

    /** Has a Kafka that keeps the offsets go by ours. For a global store it has read its own by now. */
    private void handOver(Map<TopicPartition, Long> offsets) throws IOException {
        Map<TopicPartition, Long> read = checkpointFile().offsets();
        checkpointFile().set(offsets);
        if (placement.isGlobal() && !read.isEmpty() && !read.equals(offsets)) {
            throw new IOException("Kafka had already read offsets that are not this store's. They have been corrected:"
                    + " start the application again");
        }
    }

    private CheckpointFile checkpointFile() {
        return new CheckpointFile(placement);
    }

    private Ledger write(Ledger ledger) {
        trees.writeLedger(ledger);
        trees.sync();
        return ledger;
    }

    private void warn(String what) {
        String next = placement.changelog() == null
                ? "It has no changelog, and starts empty."
                : "It will be rebuilt from " + placement.changelog() + ".";
        LOG.log(WARNING, placement + ": " + what + ". " + next);
    }
}
