package io.piotree.opq;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.Keys;
import io.piotree.entry.Tag;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.Operation;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** The pages of one key whose operands have outgrown one, newest first. Only the newest may still be appended to. */
final class Chain implements QueueNode {
    private final byte[] key;
    private final Page page;
    private final boolean isFull;
    private final @Nullable Chain older;
    private final long oldestLsn;

    /** What the older pages take. */
    private final long olderBytes;

    Chain(byte[] key, Page page, boolean isFull, @Nullable Chain older) {
        this.key = key;
        this.page = page;
        this.isFull = isFull;
        this.older = older;
        this.oldestLsn = older == null ? page.oldestLsn() : older.oldestLsn;
        this.olderBytes = older == null ? 0 : older.olderBytes + older.page.capacity();
    }

    long olderBytes() {
        return olderBytes;
    }

    Page newest() {
        return page;
    }

    /** Returns what takes its place, which may be itself. */
    QueueNode add(Operation operation, long lsn, QueueEditor editor) {
        int order = Arrays.compareUnsigned(operation.key(), key);
        if (order != 0) {
            Page own = Page.of(operation, lsn, editor);
            return order < 0
                    ? Branch.split(own, Page.fenceBetween(operation.key(), key), this)
                    : Branch.split(this, Page.fenceBetween(key, operation.key()), own);
        } else if (!Tag.isOperands(operation)) {
            for (Chain each = this; each != null; each = each.older) {
                editor.retire(each.page);
            }
            return Page.of(operation, lsn, editor);
        } else if (isFull || !page.takes(operation)) {
            editor.noteChain(olderBytes);
            return new Chain(key, Page.of(operation, lsn, editor), false, this);
        } else if (!page.add(operation, lsn, editor)) {
            return this;
        }
        QueueNode compacted = page.compactOrSplit(editor);
        return compacted instanceof Chain full
                ? new Chain(key, full.page, true, older)
                : new Chain(key, (Page) compacted, false, older);
    }

    /** Takes what the newest page shows, and lays it over what the others have. */
    void showOlder(Entry newest, long lsn) throws IOException {
        Entry oldest = newest;
        for (Chain each = older; each != null && oldest.isOpen(); each = each.older) {
            Entry entry = new Entry();
            if (each.page.find(key, lsn, entry)) {
                oldest = oldest.layOver(entry);
            }
        }
    }

    @Override
    public QueueNode withPage(byte[] sought, QueueNode successor) {
        return successor;
    }

    @Override
    public @Nullable QueueNode remove(FlushRange range, long lsn, QueueEditor editor) {
        return Bounds.of(range).contains(key) ? removeAllBefore(range, lsn, editor) : this;
    }

    @Override
    public @Nullable QueueNode removeAllBefore(FlushRange range, long lsn, QueueEditor editor) {
        Deque<Page> oldestFirst = new ArrayDeque<>();
        for (Chain each = this; each != null; each = each.older) {
            if (each.page.removeAllBefore(range, lsn, editor) instanceof Page left) {
                oldestFirst.addFirst(left);
            }
        }
        Chain rest = null;
        for (Page left : oldestFirst) {
            rest = new Chain(key, left, true, rest);
        }
        return oldestFirst.size() == 1 ? oldestFirst.getFirst() : rest;
    }

    @Override
    public byte @Nullable [] firstKeyBefore(long lsn, byte[] from) {
        return oldestLsn < lsn && !Keys.isBelow(key, from) ? key : null;
    }

    @Override
    public long oldestLsn() {
        return oldestLsn;
    }
}
