package io.piotree.opq;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.Keys;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Walks a queue's pages, either way, within bounds. */
final class QueueCursor implements EntryCursor {
    /** A branch on the way to the current page, and which child was taken. */
    private record Step(Branch branch, int index, @Nullable Step parent) {}

    private final Entry entry = new Entry();
    private final Bounds bounds;
    private final long lsn;
    private final int direction;
    private @Nullable QueueNode root;
    private @Nullable Step path;
    private @Nullable PageReader page;
    private @Nullable Chain chain;
    private Order order = Order.EMPTY;
    private int next;
    private int shown;

    /** Holds the entry that is shown. */
    private byte[] copy = Keys.LEAST;

    QueueCursor(@Nullable QueueNode root, Bounds bounds, long lsn) {
        this.root = root;
        this.bounds = bounds;
        this.lsn = lsn;
        this.direction = bounds.descending() ? -1 : 1;
    }

    /** Once it has returned false, neither it nor {@link #next} is called again. */
    boolean hasNext() throws IOException {
        while (next < 0 || next >= order.size()) {
            if (!nextPage()) {
                return false;
            }
        }
        return true;
    }

    @Override
    public @Nullable Entry next() throws IOException {
        if (!hasNext()) {
            return null;
        }
        shown = next;
        copy = requireNonNull(page).read(view -> view.show(order, shown, copy, entry));
        if (chain != null) {
            chain.showOlder(entry, lsn);
        }
        next = bounds.descending() ? order.keyBefore(shown) : order.keyAfter(shown);
        return entry;
    }

    /** When the entry that was last shown was logged. */
    long lsnOfLast() throws IOException {
        return requireNonNull(page).read(view -> view.lsnAt(order.at(shown)));
    }

    private boolean nextPage() throws IOException {
        QueueNode top = root;
        if (top != null) {
            root = null;
            descend(top, bounds.descending() ? bounds.high() : bounds.low());
            return true;
        }
        for (Step step = path; step != null; step = step.parent()) {
            int index = step.index() + direction;
            if (index >= 0 && index < step.branch().size()) {
                if (!isBeforeTheEnd(step.branch().fence(Math.max(index, step.index())))) {
                    return false;
                }
                path = new Step(step.branch(), index, step.parent());
                descend(step.branch().child(index), null);
                return true;
            }
        }
        return false;
    }

    /** Whether the walk has keys beyond this fence between two nodes. */
    private boolean isBeforeTheEnd(byte[] fence) {
        return bounds.descending() ? Keys.isBelow(bounds.low(), fence) : Keys.isBelow(fence, bounds.high());
    }

    /** Goes to where the walk starts under this node: at the key, or with no key at the near edge. */
    private void descend(QueueNode top, byte @Nullable [] key) throws IOException {
        QueueNode node = top;
        while (node instanceof Branch branch) {
            int edge = bounds.descending() ? branch.size() - 1 : 0;
            int index = key == null ? edge : branch.childFor(key);
            path = new Step(branch, index, path);
            node = branch.child(index);
        }
        chain = node instanceof Chain pages ? pages : null;
        page = new PageReader(chain != null ? chain.newest() : (Page) node);
        order = page.read(view -> view.live(bounds, lsn));
        next = bounds.descending() ? order.keyBefore(order.size()) : 0;
    }
}
