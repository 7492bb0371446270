package io.piotree.engine.staging;

import io.piotree.entry.Bounds;
import io.piotree.entry.Bytes;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.opq.OperationQueue;
import io.piotree.opq.QueueEditor;
import io.piotree.recovery.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Writes in memory. They are indexed by private OPQs, whose LSNs count the writes; so a cursor is not disturbed by later
 * ones, and needs no copy. One user at a time.
 */
final class WriteBuffer {
    /** An operation, its arrays' headers and its place in the list. */
    private static final int OPERATION_BYTES = 72;

    private static final int SPERIOD = 16;
    private static final int PAGE_BYTES = 4096;

    private final List<Operation> operations = new ArrayList<>();
    /** An entry's value is the index of its operation, since that may be too long for a queue. */
    private final Map<Integer, OperationQueue> queues = new HashMap<>();

    private final QueueEditor editor = new QueueEditor(SPERIOD, PAGE_BYTES);
    private long bytes;

    void add(Operation operation) {
        byte[] index = new byte[Integer.BYTES];
        Bytes.putInt(index, 0, operations.size());
        Operation pointer = Operation.put(operation.tree(), operation.key(), index);
        OperationQueue before = queueOf(operation.tree());
        OperationQueue after = before.add(pointer, operations.size(), editor);
        queues.put(operation.tree(), after);
        operations.add(operation);
        bytes += after.bytes() - before.bytes() + OPERATION_BYTES + operation.key().length + operation.value().length;
    }

    /** The memory it takes. */
    long bytes() {
        return bytes;
    }

    Set<Integer> trees() {
        return queues.keySet();
    }

    List<Operation> operations() {
        return operations;
    }

    /** Shows the last operation on the key in {@code found}, or returns false. */
    boolean find(int tree, byte[] key, Entry found) {
        boolean has = queueOf(tree).find(key, operations.size(), found);
        if (has) {
            follow(found);
        }
        return has;
    }

    /** Opens cursors over the tree's operations so far, deletes included. */
    Function<Bounds, EntryCursor> asOfNow(int tree) {
        OperationQueue queue = queueOf(tree);
        int count = operations.size();
        return bounds -> {
            EntryCursor pointers = queue.cursor(bounds, count);
            return () -> {
                Entry entry = pointers.next();
                if (entry != null) {
                    follow(entry);
                }
                return entry;
            };
        };
    }

    private OperationQueue queueOf(int tree) {
        return queues.getOrDefault(tree, OperationQueue.EMPTY);
    }

    private void follow(Entry pointer) {
        Operation operation = operations.get(Bytes.getInt(pointer.value(), 0));
        pointer.viewValue(operation.kind().code(), operation.value(), 0, operation.value().length);
    }
}
