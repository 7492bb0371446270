package io.piotree.engine.commit;

import io.piotree.engine.version.Position;
import io.piotree.entry.Tag;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.FlushStart;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.DataFile;
import io.piotree.storage.OutsideValue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The outside values whose operations are in the OPQ, or were until a later one replaced them. No tree owns their
 * space until a flush covers them. Guarded by the write lock.
 */
public final class QueuedValues {
    public record Queued(Position key, long lsn, OutsideValue value) {}

    /** Each key's, oldest first. */
    private final NavigableMap<Position, Deque<Queued>> values = new TreeMap<>();

    private final AtomicLong bytes = new AtomicLong();

    /** Takes in a record that is entering the OPQ, and tells {@code dead} of the values that it replaces there. */
    void add(LogicalRedo record, long lsn, DataFile data, DeadValues dead) throws DamagedFileException {
        for (Operation operation : record.operations()) {
            Deque<Queued> earlier = values.isEmpty() ? null : values.get(Position.of(operation));
            if (earlier != null && !Tag.isOperands(operation)) {
                dead.add(earlier.getLast().key(), earlier.getLast().value(), lsn);
            }
            if (operation.kind() == Kind.PUT_OUTSIDE) {
                Position key = new Position(operation.tree(), operation.key().clone());
                Queued queued = new Queued(key, lsn, OutsideValue.decode(operation.value(), data));
                values.computeIfAbsent(key, same -> new ArrayDeque<>(1)).addLast(queued);
                bytes.addAndGet(queued.value().length());
            }
        }
    }

    List<Queued> takenBy(List<FlushStart> flush) {
        List<Queued> taken = new ArrayList<>();
        for (FlushStart start : flush) {
            for (FlushRange range : start.ranges()) {
                for (Deque<Queued> ofKey : Position.within(values, range).values()) {
                    ofKey.stream().filter(queued -> queued.lsn() < start.lsn()).forEach(taken::add);
                }
            }
        }
        return taken;
    }

    /** Takes what {@link #takenBy} gave. */
    void remove(List<Queued> taken) {
        for (Queued queued : taken) {
            values.computeIfPresent(
                    queued.key(), (key, ofKey) -> ofKey.remove(queued) && ofKey.isEmpty() ? null : ofKey);
            bytes.addAndGet(-queued.value().length());
        }
    }

    List<Queued> all() {
        return values.values().stream().flatMap(Deque::stream).toList();
    }

    /** In order. */
    List<Position> keys() {
        return List.copyOf(values.keySet());
    }

    /** Any thread may ask. */
    long bytes() {
        return bytes.get();
    }
}
