package io.piotree.kafka;

import static java.lang.System.Logger.Level.WARNING;

import io.piotree.kafka.Ledger.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Decides whether what a directory holds can be used, and empties the store if it cannot. Kafka Streams then finds no
 * offset, and restores from the start of the changelog. A crash at any step leads the next open to the same end.
 */
final class Opening {
    private static final System.Logger LOG = System.getLogger("io.piotree.kafka");

    private final Placement placement;
    private final ValueFormat format;
    private final Trees trees;

    Opening(Placement placement, ValueFormat format, Trees trees) {
        this.placement = placement;
        this.format = format;
        this.trees = trees;
    }

    /** Returns the ledger that the store then has. */
    Ledger run() throws IOException {
        Ledger found = trees.readLedger();
        if (Files.exists(placement.rocksDbDirectory())) {
            return replaceRocksDb();
        } else if (found == null) {
            return startEmpty(Map.of());
        } else if (found.format() != format) {
            return changeFormat(found.format());
        } else if (found.status() == Status.IN_DOUBT || (found.status() == Status.AHEAD && placement.exactlyOnce())) {
            warn("it was stopped with writes that had not been committed, so its entries are discarded");
            return startEmpty(Map.of());
        }
        return found;
    }

    /** Anything of ours that is there too is older, since this takes RocksDB's directory away each time. */
    private Ledger replaceRocksDb() throws IOException {
        Path rocksDb = placement.rocksDbDirectory();
        Path aside = rocksDb.resolveSibling(placement.name() + "~replaced");
        for (int i = 2; Files.exists(aside); i++) {
            aside = rocksDb.resolveSibling(placement.name() + "~replaced-" + i);
        }
        Ledger ledger = startEmpty(startOfChangelog());
        Files.move(rocksDb, aside);
        warn("RocksDB's state is now in " + aside + ", which can be deleted");
        return ledger;
    }

    private Ledger changeFormat(ValueFormat found) throws IOException {
        String clash = "it holds " + found.description + " but was opened for " + format.description;
        if (placement.changelog() == null) {
            trees.close();
            throw StrandedState.refusal(placement, placement.directory(), clash);
        }
        warn(clash + ", so its entries are discarded");
        return startEmpty(startOfChangelog());
    }

    /** With no offset at all, exactly-once would take this for a crash and wipe the task's other stores too. */
    private Map<TopicPartition, Long> startOfChangelog() {
        return placement.partition() < 0
                ? Map.of()
                : Map.of(new TopicPartition(placement.changelog(), placement.partition()), KafkaInternals.NO_OFFSET);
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
