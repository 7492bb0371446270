package io.piotree.opq;

import io.piotree.entry.Keys;
import io.piotree.recovery.FlushRange;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A node of the directory over the queue's pages. A page that is replaced copies those above it. */
final class Branch implements QueueNode {
    private static final int MAX_CHILDREN = 64;

    private final byte[][] fences;

    /** How many first bytes all fences but the first share. */
    private final int shared;

    /** The {@link Keys#head} of the rest of each, so that a search seldom leaves this array. */
    private final long[] heads;

    private final QueueNode[] children;
    private final long oldestLsn;
    private final boolean split;

    private Branch(byte[][] fences, int shared, long[] heads, QueueNode[] children, long oldestLsn, boolean split) {
        this.fences = fences;
        this.shared = shared;
        this.heads = heads;
        this.children = children;
        this.oldestLsn = oldestLsn;
        this.split = split;
    }

    private static Branch of(byte[][] fences, QueueNode[] children, boolean split) {
        int shared = sharedBy(fences);
        long[] heads = new long[fences.length];
        Arrays.setAll(heads, i -> i == 0 ? 0 : headOf(fences[i], shared));
        long oldest = Long.MAX_VALUE;
        for (int i = 0; i < children.length; i++) {
            oldest = Math.min(oldest, children[i].oldestLsn());
        }
        return new Branch(fences, shared, heads, children, oldest, split);
    }

    /** A few bytes are not worth the look at a fence that each search would then need. */
    private static int sharedBy(byte[][] fences) {
        byte[] first = fences[Math.min(1, fences.length - 1)];
        byte[] last = fences[fences.length - 1];
        int shared = Keys.commonPrefix(first, 0, first.length, last, 0, last.length);
        return shared > Long.BYTES / 2 ? shared : 0;
    }

    private static long headOf(byte[] key, int from) {
        return Keys.head(key, from, key.length - from);
    }

    static Branch split(QueueNode left, byte[] fence, QueueNode right) {
        return of(new byte[][] {Keys.LEAST, fence}, new QueueNode[] {left, right}, true);
    }

    /** Whether this stands for a node that has just split. A parent takes in the halves; at the top it is the root. */
    boolean isSplit() {
        return split;
    }

    int size() {
        return children.length;
    }

    /** Of any child but the first. No key before that child is as high, and none from it on is lower. */
    byte[] fence(int index) {
        return fences[index];
    }

    QueueNode child(int index) {
        return children[index];
    }

    /** The last child whose fence is at or below the key. The first fence counts as the least key, whatever it is. */
    int childFor(byte[] key) {
        int order = shared == 0
                ? 0
                : Keys.compare(key, 0, Math.min(shared, key.length), fences[fences.length - 1], 0, shared);
        if (order != 0) {
            return order < 0 ? 0 : fences.length - 1;
        }
        long head = headOf(key, shared);
        int low = 0;
        for (int high = heads.length - 1; low < high; ) {
            int middle = (low + high + 1) >>> 1;
            boolean atOrBelow = heads[middle] == head
                    ? Keys.compare(fences[middle], 0, fences[middle].length, key, 0, key.length) <= 0
                    : heads[middle] < head;
            low = atOrBelow ? middle : low;
            high = atOrBelow ? high : middle - 1;
        }
        return low;
    }

    @Override
    public byte @Nullable [] firstKeyBefore(long lsn, byte[] from) throws IOException {
        byte[] key = null;
        for (int i = childFor(from); oldestLsn < lsn && key == null && i < children.length; i++) {
            key = children[i].firstKeyBefore(lsn, from);
        }
        return key;
    }

    @Override
    public QueueNode withPage(byte[] key, QueueNode successor) {
        int index = childFor(key);
        QueueNode old = children[index];
        QueueNode changed = old.withPage(key, successor);
        if (changed instanceof Branch halves && halves.isSplit()) {
            return withHalves(index, halves);
        }
        QueueNode[] copy = children.clone();
        copy[index] = changed;
        return replacing(old, changed, fences, heads, copy);
    }

    // Looking at every child would miss the processor's cache for each, and is seldom needed.
    private Branch replacing(
            QueueNode old, QueueNode changed, byte[][] newFences, long[] newHeads, QueueNode[] newChildren) {
        return changed.oldestLsn() == old.oldestLsn() || old.oldestLsn() > oldestLsn
                ? new Branch(newFences, shared, newHeads, newChildren, oldestLsn, false)
                : of(newFences, newChildren, false);
    }

    private Branch withHalves(int index, Branch halves) {
        byte[][] moreFences = inserted(fences, index + 1, halves.fences[1]);
        QueueNode[] more = inserted(children, index + 1, halves.children[1]);
        more[index] = halves.children[0];
        if (more.length <= MAX_CHILDREN && sharedBy(moreFences) != shared) {
            return of(moreFences, more, false);
        } else if (more.length <= MAX_CHILDREN) {
            long[] moreHeads = Arrays.copyOf(heads, more.length);
            System.arraycopy(heads, index + 1, moreHeads, index + 2, heads.length - index - 1);
            moreHeads[index + 1] = headOf(halves.fences[1], shared);
            return replacing(children[index], halves, moreFences, moreHeads, more);
        }
        int middle = more.length / 2;
        return split(
                slice(moreFences, more, 0, middle), moreFences[middle], slice(moreFences, more, middle, more.length));
    }

    @Override
    public @Nullable QueueNode remove(FlushRange range, long lsn, QueueEditor editor) {
        byte[] high = range.high();
        return remove(range, childFor(range.low()), high == null ? children.length : childFor(high), lsn, editor);
    }

    @Override
    public @Nullable QueueNode removeAllBefore(FlushRange range, long lsn, QueueEditor editor) {
        return remove(range, -1, children.length, lsn, editor);
    }

    /** The range has all the keys of the children between these two. */
    private @Nullable QueueNode remove(FlushRange range, int first, int last, long lsn, QueueEditor editor) {
        byte[][] keptFences = new byte[children.length][];
        QueueNode[] kept = new QueueNode[children.length];
        int count = 0;
        for (int i = 0; i < children.length; i++) {
            QueueNode child = children[i];
            if (i == first || i == last) {
                child = child.remove(range, lsn, editor);
            } else if (i > first && i < last) {
                child = child.removeAllBefore(range, lsn, editor);
            }
            if (child != null) {
                keptFences[count] = fences[i];
                kept[count++] = child;
            }
        }
        return count <= 1 ? kept[0] : slice(keptFences, kept, 0, count);
    }

    @Override
    public long oldestLsn() {
        return oldestLsn;
    }

    private static Branch slice(byte[][] fences, QueueNode[] children, int from, int to) {
        return of(Arrays.copyOfRange(fences, from, to), Arrays.copyOfRange(children, from, to), false);
    }

    private static <T> T[] inserted(T[] array, int index, T element) {
        T[] longer = Arrays.copyOf(array, array.length + 1);
        System.arraycopy(array, index, longer, index + 1, array.length - index);
        longer[index] = element;
        return longer;
    }
}
