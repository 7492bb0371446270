package io.piotree.kafka.state;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The writes of a transaction that is still open, as a treap that a write copies one path of. So a reader on any thread
 * has them as of one moment, with no lock and no copy. A null value is a delete.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
record HeldWrites(
        byte[] key,
        byte @Nullable [] value,
        int priority,
        @Nullable HeldWrites left,
        @Nullable HeldWrites right) {
    /** On the heap, beside its key's and its value's bytes. */
    static final int BYTES = 64;

    static HeldWrites put(@Nullable HeldWrites root, byte[] key, byte @Nullable [] value) {
        if (root == null) {
            return new HeldWrites(key, value, ThreadLocalRandom.current().nextInt(), null, null);
        }
        int order = Arrays.compareUnsigned(key, root.key);
        if (order == 0) {
            return new HeldWrites(key, value, root.priority, root.left, root.right);
        }
        HeldWrites child = put(order < 0 ? root.left : root.right, key, value);
        if (child.priority <= root.priority) {
            return order < 0 ? root.over(child, root.right) : root.over(root.left, child);
        }
        return order < 0
                ? child.over(child.left, root.over(child.right, root.right))
                : child.over(root.over(root.left, child.left), child.right);
    }

    static @Nullable HeldWrites find(@Nullable HeldWrites root, byte[] key) {
        HeldWrites node = root;
        for (int order; node != null && (order = Arrays.compareUnsigned(key, node.key)) != 0; ) {
            node = order < 0 ? node.left : node.right;
        }
        return node;
    }

    /** The first within the span that comes after a key, or with null the first of all, in either direction. */
    @Nullable
    HeldWrites next(Span span, byte @Nullable [] after, boolean descending) {
        int sign = descending ? -1 : 1;
        HeldWrites found = null;
        for (HeldWrites node = this; node != null; ) {
            boolean isBehind = after != null
                    ? sign * Arrays.compareUnsigned(node.key, after) <= 0
                    : descending ? span.endsBefore(node.key) : span.startsAfter(node.key);
            found = isBehind ? found : node;
            node = isBehind == descending ? node.left : node.right;
        }
        return found == null || span.startsAfter(found.key) || span.endsBefore(found.key) ? null : found;
    }

    void forEach(Sink sink) {
        if (left != null) {
            left.forEach(sink);
        }
        sink.put(key, value);
        if (right != null) {
            right.forEach(sink);
        }
    }

    private HeldWrites over(@Nullable HeldWrites newLeft, @Nullable HeldWrites newRight) {
        return new HeldWrites(key, value, priority, newLeft, newRight);
    }
}
