package io.piotree.engine.staging;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.opq.QueuedRanges;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** Writes in memory, in order and by key. A cursor is not disturbed by later ones, and needs no copy. */
final class WriteBuffer {
    /** An operation, its arrays' headers, and its place in the list and the index. */
    private static final int OPERATION_BYTES = 152;

    /** The operations on one key, newest first. {@code number} counts all those before it in the buffer. */
    private record Written(
            int number, Operation operation, @Nullable Written earlier) {}

    private final List<Operation> operations = new ArrayList<>();
    private final Map<Integer, NavigableMap<byte[], Written>> trees = new HashMap<>();
    private final Map<Integer, QueuedRanges> deleted = new HashMap<>();
    private long bytes;

    void add(Operation operation) {
        keysOf(operation.tree())
                .compute(operation.key(), (key, earlier) -> new Written(operations.size(), operation, earlier));
        operations.add(operation);
        bytes += (long) OPERATION_BYTES + operation.key().length + operation.value().length;
    }

    /** Its own entries in the range get deletes, so that the range need hide only what is older. */
    void deleteRange(int tree, Bounds range) {
        for (Written written : within(keysOf(tree), range).values()) {
            if (written.operation().kind() != Kind.DELETE) {
                add(Operation.delete(tree, written.operation().key()));
            }
        }
        deleted.put(tree, deletedIn(tree).add(range, 0));
        bytes += QueuedRanges.bytesOf(range);
    }

    QueuedRanges deletedIn(int tree) {
        return deleted.getOrDefault(tree, QueuedRanges.EMPTY);
    }

    /** The memory it takes. */
    long bytes() {
        return bytes;
    }

    Set<Integer> trees() {
        return trees.keySet();
    }

    List<Operation> operations() {
        return operations;
    }

    /** The key's last entry, or null. */
    @Nullable
    Entry find(int tree, byte[] key) {
        NavigableMap<byte[], Written> keys = trees.get(tree);
        Written written = keys == null ? null : keys.get(key);
        return written == null ? null : show(written, new Entry());
    }

    /** The tree's writes so far. */
    Layer asOfNow(int tree) {
        NavigableMap<byte[], Written> keys = trees.get(tree);
        int count = operations.size();
        return new Layer(
                bounds -> keys == null
                        ? () -> null
                        : cursor(within(keys, bounds).values().iterator(), count),
                deletedIn(tree));
    }

    private NavigableMap<byte[], Written> keysOf(int tree) {
        // A skip list, whose iterators go on through changes.
        return trees.computeIfAbsent(tree, absent -> new ConcurrentSkipListMap<>(Arrays::compareUnsigned));
    }

    private static NavigableMap<byte[], Written> within(NavigableMap<byte[], Written> keys, Bounds bounds) {
        byte[] high = bounds.high();
        NavigableMap<byte[], Written> part =
                high == null ? keys.tailMap(bounds.low(), true) : keys.subMap(bounds.low(), true, high, false);
        return bounds.descending() ? part.descendingMap() : part;
    }

    private static EntryCursor cursor(Iterator<Written> keys, int count) {
        Entry entry = new Entry();
        return () -> {
            while (keys.hasNext()) {
                for (Written written = keys.next(); written != null; written = written.earlier()) {
                    if (written.number() < count) {
                        return show(written, entry);
                    }
                }
            }
            return null;
        };
    }

    private static Entry show(Written last, Entry entry) {
        Entry oldest = entry.view(last.operation());
        for (Written each = last.earlier(); each != null && oldest.isOperands(); each = each.earlier()) {
            oldest = oldest.layOver(Entry.of(each.operation()));
        }
        return entry;
    }
}
