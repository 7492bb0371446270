package io.piotree.kafka.state;

import static java.lang.System.Logger.Level.WARNING;

import io.piotree.KeyRange;
import io.piotree.PioTree;
import io.piotree.kafka.state.Ledger.Status;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.Position;
import org.jspecify.annotations.Nullable;

/**
 * A state store from its opening to its closing. It keeps the ledger true to the entries:
 *
 * <ul>
 *   <li>An offset is written with or after the entries that it stands for.
 *   <li>A write that Kafka has not committed is held back, or comes after a ledger that says so.
 * </ul>
 *
 * Any thread may take a {@link #view} or a {@link #position}. The caller orders all else.
 */
public final class LocalState implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger("io.piotree.kafka");

    private final Placement placement;
    private final long retention;
    private final RocksDbDirectory rocksDb;
    private final Trees trees;
    private final PioTree entries;
    private final Segments segments;
    private final Position position;

    private final View all;

    /** These two are the same objects as the last two, unless writes are held back. */
    private final Position committedPosition;

    private final View committed;

    private long heldBytes;

    private Ledger ledger;
    private boolean writtenSinceOpen;
    private boolean committedSinceOpen;

    LocalState(Placement placement, long retention, RocksDbDirectory rocksDb, Trees trees, Ledger ledger) {
        this.placement = placement;
        this.retention = retention;
        this.rocksDb = rocksDb;
        this.trees = trees;
        this.ledger = ledger;
        entries = trees.entries();
        segments = new Segments(ledger.layout().segmentMillis(), entries);
        all = new View(entries, segments, retention, ledger.time());
        committed = placement.transactional() ? new View(entries, segments, retention, ledger.time()) : all;
        position = Position.emptyPosition();
        ledger.position().forEach((input, offset) -> position.withComponent(input.topic(), input.partition(), offset));
        committedPosition = placement.transactional() ? position.copy() : position;
    }

    public static LocalState open(Placement placement, Plan plan, StateStoreContext context) throws IOException {
        Refuges.bringBack(placement);
        RocksDbDirectory rocksDb = new RocksDbDirectory(placement, context);
        Trees trees = new Trees(placement.directory(), Budgets.of(placement.instanceDirectory(), context.appConfigs()));
        try {
            Ledger ledger = new Opening(placement, plan, trees, rocksDb).run();
            return new LocalState(placement, plan.retention(), rocksDb, trees, ledger);
        } catch (IOException | RuntimeException | Error e) {
            try (trees) {
                throw e;
            }
        }
    }

    public Placement placement() {
        return placement;
    }

    public Layout layout() {
        return ledger.layout();
    }

    /** The caller advances that of all writes after each. */
    public Position position(boolean onlyCommitted) {
        return onlyCommitted ? committedPosition : position;
    }

    public View view(boolean onlyCommitted) {
        return onlyCommitted ? committed : all;
    }

    public long heldBytes() {
        return heldBytes;
    }

    /** Throws {@link IllegalArgumentException} for what {@link #put} would refuse. */
    public static void check(byte[] key, byte @Nullable [] value) {
        Trees.needsWriting(key, value);
    }

    /** A write that Kafka has yet to commit. */
    public void put(byte[] key, byte @Nullable [] value) {
        writtenSinceOpen = true;
        if (!placement.transactional()) {
            if (ledger.status() == Status.COMMITTED || ledger.status() == Status.CHECKPOINTED) {
                write(ledger.with(placement.exactlyOnce() ? Status.IN_DOUBT : Status.AHEAD));
            }
            putCommitted(key, value);
        } else if (Trees.needsWriting(key, value)) {
            hold(key.clone(), value == null ? null : value.clone());
        }
    }

    private void hold(byte[] key, byte @Nullable [] value) {
        HeldWrites replaced = HeldWrites.find(all.held, key);
        heldBytes += lengthOf(value) + (replaced == null ? HeldWrites.BYTES + key.length : -lengthOf(replaced.value()));
        all.held = HeldWrites.put(all.held, key, value);
    }

    private static int lengthOf(byte @Nullable [] value) {
        return value == null ? 0 : value.length;
    }

    /** One that is in the changelog, and that the next read must see. */
    public void putCommitted(byte[] key, byte @Nullable [] value) {
        writtenSinceOpen = true;
        if (!Trees.needsWriting(key, value)) {
            return;
        } else if (value == null) {
            entries.delete(key);
        } else {
            entries.put(key, value);
        }
    }

    /** Many, which no read sees until this returns. */
    public void putAllCommitted(Consumer<Sink> changes) {
        writtenSinceOpen = true;
        trees.writeAll(changes);
    }

    /** Takes the time of an entry. */
    public void advance(long reached) {
        if (reached > all.time) {
            all.time = reached;
            if (!placement.transactional()) {
                dropExpired();
            }
        }
    }

    /** Kafka reads only committed records from a changelog, so a standby or a restore that is killed keeps its work. */
    public void restored(Position reached) {
        position.merge(reached);
        committedPosition.merge(reached);
        if (all.held == null) {
            committed.time = all.time;
            dropExpired();
        }
    }

    private void dropExpired() {
        KeyRange expired = takeExpired();
        if (expired != null) {
            entries.deleteRange(expired);
        }
    }

    private @Nullable KeyRange takeExpired() {
        return all.time < retention ? null : segments.dropBefore(all.time - retention);
    }

    public @Nullable Long committedOffset(TopicPartition changelog) {
        return ledger.offsets().get(changelog);
    }

    /** No offsets at all, or a null one, removes what was committed before. */
    public void commit(Map<TopicPartition, @Nullable Long> changes) {
        Map<TopicPartition, Long> offsets = new HashMap<>(changes.isEmpty() ? Map.of() : ledger.offsets());
        changes.forEach((changelog, offset) -> {
            if (offset == null) {
                offsets.remove(changelog);
            } else if (isEarned(changelog, offset)) {
                offsets.put(changelog, offset);
            }
        });
        if (changes.isEmpty() && placement.changelog() != null) {
            // This is how Kafka gives up on a task. It has committed nothing.
            commit(all.held != null && placement.exactlyOnce() ? Status.IN_DOUBT : ledger.status(), offsets);
        } else {
            commit(Status.COMMITTED, offsets);
            keepStandIn();
        }
    }

    /** A commit whose offsets Kafka keeps. */
    public void checkpoint() {
        commit(Status.CHECKPOINTED, Map.of());
    }

    Ledger commit(Status status, Map<TopicPartition, Long> offsets) {
        // Kafka's operators forget their time at a restart, and must then still find the windows that they reopen.
        long time = ledger.layout().kind() == Layout.Kind.VERSIONED ? all.time : Ledger.NO_TIME;
        Ledger next = new Ledger(ledger.layout(), status, offsets, flatten(position), time);
        // Kafka's own offsets may pass restored records that no ledger of ours tells of.
        if (all.held != null || !next.equals(ledger) || status == Status.CHECKPOINTED) {
            trees.commit(all.held, takeExpired(), next);
            ledger = next;
            committed.time = all.time;
            committedPosition.merge(position);
            all.held = null;
            heldBytes = 0;
            // Such commits come ten times a second, and a crash that takes some back leaves an earlier one's offsets.
            if (!placement.transactional() || offsets.isEmpty()) {
                trees.sync();
            }
        }
        return ledger;
    }

    /** In a new task, the stores that opened after this one had no files yet. A failure here would wipe them. */
    private void keepStandIn() {
        try {
            if (!committedSinceOpen) {
                committedSinceOpen = true;
                rocksDb.keepStandIn();
            }
        } catch (IOException | RuntimeException e) {
            LOG.log(WARNING, placement + ": its stand-in for RocksDB is left for the next start to make", e);
        }
    }

    /**
     * At start-up Kafka commits whatever a task's old checkpoint file says, which may have been written for another
     * store of this name. To believe it would skip records that this one never had. To stay behind is always safe.
     */
    private boolean isEarned(TopicPartition changelog, long offset) {
        return writtenSinceOpen || offset <= ledger.offsets().getOrDefault(changelog, -1L);
    }

    private void write(Ledger next) {
        trees.writeLedger(next);
        ledger = next;
    }

    private static Map<TopicPartition, Long> flatten(Position position) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        for (String topic : position.getTopics()) {
            position.getPartitionPositions(topic)
                    .forEach((partition, offset) -> offsets.put(new TopicPartition(topic, partition), offset));
        }
        return offsets;
    }

    /** Commits nothing: Kafka also closes stores whose transaction it has aborted. */
    @Override
    public void close() {
        all.held = null;
        trees.close();
    }
}
