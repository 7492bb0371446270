package io.piotree.opq;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.Operation;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One tree's share of the OPQ. A reader names an LSN, and sees the operations logged before it whatever changes
 * follow, so it needs no lock and a snapshot no copy. That LSN is the one after the change that gave this queue, or
 * after any later change that gave it back.
 *
 * <p>The paper keeps one sorted region and one append region. Here the key space is cut into {@link Page}s, each with
 * both, under a small copy-on-write directory. A lookup then scans at most {@code speriod} entries, a sort merges one
 * page, and a flush frees the memory of exactly the range that it took.
 *
 * <p>Successive queues share pages, so only the latest may be changed, by one thread at a time. A page that the latest
 * has let go of can be read until whoever takes it from the {@link QueueEditor} frees it.
 */
public final class OperationQueue {
    public static final OperationQueue EMPTY = new OperationQueue(null);

    /** The bytes that the queue adds to an operation's key and value. */
    public static final int OVERHEAD = PageView.HEADER + PageView.SLOT;

    /** About as many keys as a {@link #prefetch} can have under way. */
    public static final int KEYS_A_PREFETCH = 16;

    private final @Nullable QueueNode root;

    private OperationQueue(@Nullable QueueNode root) {
        this.root = root;
    }

    /** With this operation, which replaces any earlier one on its key unless it is a merge. LSNs never go down. */
    public OperationQueue add(Operation operation, long lsn, QueueEditor editor) {
        if (root == null) {
            return new OperationQueue(Page.of(operation, lsn, editor));
        }
        byte[] key = operation.key();
        QueueNode leaf = leafFor(key, root);
        if (leaf instanceof Chain chain) {
            QueueNode successor = chain.add(operation, lsn, editor);
            return successor == chain ? this : new OperationQueue(root.withPage(key, successor));
        }
        Page page = (Page) leaf;
        if (page.takes(operation)) {
            return page.add(operation, lsn, editor)
                    ? new OperationQueue(root.withPage(key, page.compactOrSplit(editor)))
                    : this;
        }
        QueueNode halves = page.splitAt(key, editor);
        QueueNode top = halves == null ? root : root.withPage(key, halves);
        return new OperationQueue(top.withPage(key, ((Page) leafFor(key, top)).beside(operation, lsn, editor)));
    }

    /**
     * Brings the pages of these keys into the processor's cache. It goes down a level at a time, so their misses overlap.
     * Any thread may.
     */
    public void prefetch(List<byte[]> keys) {
        QueueNode[] nodes = new QueueNode[root == null ? 0 : keys.size()];
        Arrays.fill(nodes, root);
        for (boolean descends = true; descends; ) {
            descends = false;
            for (int i = 0; i < nodes.length; i++) {
                if (nodes[i] instanceof Branch branch) {
                    nodes[i] = branch.child(branch.childFor(keys.get(i)));
                    descends = true;
                }
            }
        }
        for (QueueNode node : nodes) {
            if (node instanceof Page page) {
                page.prefetch();
            }
        }
    }

    /** Without what a flush took: the operations in the range that were logged before {@code lsn}. */
    public OperationQueue remove(FlushRange range, long lsn, QueueEditor editor) {
        QueueNode left = root == null ? null : root.remove(range, lsn, editor);
        return left == null ? EMPTY : new OperationQueue(left);
    }

    /** Shows the last operation on the key in {@code found}, or returns false. */
    public boolean find(byte[] key, long lsn, Entry found) throws IOException {
        QueueNode leaf = root == null ? null : leafFor(key, root);
        if (leaf instanceof Chain chain && chain.newest().find(key, lsn, found)) {
            chain.showOlder(found, lsn);
            return true;
        }
        return leaf instanceof Page page && page.find(key, lsn, found);
    }

    /** The last operation on each key within the bounds, deletes included. */
    public EntryCursor cursor(Bounds bounds, long lsn) {
        return new QueueCursor(root, bounds, lsn);
    }

    /** The same, or null if there is none. */
    public @Nullable EntryCursor cursorIfAny(Bounds bounds, long lsn) throws IOException {
        QueueCursor cursor = root == null ? null : new QueueCursor(root, bounds, lsn);
        return cursor != null && cursor.hasNext() ? cursor : null;
    }

    /** Those of all the keys' last operations that were logged from {@code from} on. */
    public EntryCursor loggedSince(long from, long lsn) {
        QueueCursor all = new QueueCursor(root, Bounds.ALL, lsn);
        return () -> {
            Entry entry = all.next();
            while (entry != null && all.lsnOfLast() < from) {
                entry = all.next();
            }
            return entry;
        };
    }

    public boolean hasLongChainAt(byte[] key) {
        return root != null && leafFor(key, root) instanceof Chain chain && chain.olderBytes() > QueueEditor.LONG_CHAIN;
    }

    public boolean isEmpty() {
        return root == null;
    }

    /** No operation in it is older. The greatest long if it is empty. */
    public long oldestLsn() {
        return root == null ? Long.MAX_VALUE : root.oldestLsn();
    }

    /** Where, from this key on, a flush should start so as to take what was logged before {@code lsn}; or null. */
    public byte @Nullable [] firstKeyBefore(long lsn, byte[] from) throws IOException {
        return root == null ? null : root.firstKeyBefore(lsn, from);
    }

    private static QueueNode leafFor(byte[] key, QueueNode top) {
        QueueNode node = top;
        while (node instanceof Branch branch) {
            node = branch.child(branch.childFor(key));
        }
        return node;
    }
}
