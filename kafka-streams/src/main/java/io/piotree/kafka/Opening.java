package io.piotree.kafka;

import static java.lang.System.Logger.Level.WARNING;

import io.piotree.kafka.Ledger.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Decides whether what a directory holds can be used, and empties the store if it cannot. Kafka Streams then restores
 * it from the start of the changelog. A crash at any step leads the next open to the same end.
 */
record Opening(Placement placement, ValueFormat format, Trees trees, RocksDbDirectory rocksDb) {
    private static final System.Logger LOG = System.getLogger("io.piotree.kafka");

    /** For state that can be neither read nor rebuilt. */
    static IOException refusal(String problem, Path state) {
        return new IOException(problem + ", and no changelog to be rebuilt from. Use the store as before, or delete "
                + state + " to start empty");
    }

    /** Returns the ledger that the store then has. */
    Ledger run() throws IOException {
        Ledger found = trees.readLedger();
        if (rocksDb.hasState()) {
            return replaceRocksDb();
        }
        rocksDb.keepStandIn();
        if (found == null) {
            return startEmpty(firstOffsets());
        } else if (found.format() != format) {
            return changeFormat(found.format());
        } else if (found.status() == Status.IN_DOUBT || (found.status() == Status.AHEAD && placement.exactlyOnce())) {
            warn("it was stopped with writes that had not been committed, so its entries are discarded");
            return startEmpty(firstOffsets());
        } else if (!found.offsets().keySet().containsAll(firstOffsets().keySet())) {
            warn("it has no offset in its changelog, so its entries are discarded");
            return startEmpty(firstOffsets());
        }
        return found;
    }

    /** Anything of ours that is there too is older, since this takes RocksDB's state away each time. */
    private Ledger replaceRocksDb() throws IOException {
        Ledger ledger = startEmpty(placement.startOfChangelog());
        warn("RocksDB's state is now in " + rocksDb.setAside() + ", which can be deleted");
        return ledger;
    }

    private Ledger changeFormat(ValueFormat found) throws IOException {
        String clash = "it holds " + found.description + " but was opened for " + format.description;
        if (placement.changelog() == null) {
            throw refusal(clash, placement.directory());
        }
        warn(clash + ", so its entries are discarded");
        return startEmpty(placement.startOfChangelog());
    }

    /** The least that keeps Kafka from wiping the task. */
    private Map<TopicPartition, Long> firstOffsets() {
        return placement.needsOffset() ? placement.startOfChangelog() : Map.of();
    }

    private Ledger startEmpty(Map<TopicPartition, Long> offsets) {
        if (trees.hasEntries()) {
            // The old offsets must be gone for good before the entries are.
            trees.writeLedger(Ledger.empty(format).with(Status.IN_DOUBT));
            trees.sync();
            trees.dropEntries();
        }
        Ledger ledger = new Ledger(format, Status.COMMITTED, offsets, Map.of());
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
