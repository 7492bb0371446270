package io.piotree.opq;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.Keys;
import io.piotree.entry.Tag;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.Operation;
import io.piotree.slab.Block;
import io.piotree.slab.SwappedBlock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The queue's entries for one range of keys, laid out as {@link PageView} says. It takes appends, grows and is sorted
 * where it is, and a reader passes over what was logged after its version. Only dropping or folding entries makes a new
 * page. So an entry never changes, and keeps its offset.
 */
public final class Page extends Block implements QueueNode {
    /** On the heap: this object, and its fence and share of the directory. */
    public static final int HEAP_BYTES = 128;

    private static final int MIN_GROWTH = 128;

    /**
     * A split cannot part one key's operands, so it may leave a page this long. That is split again at each write, or
     * it could outgrow its slots.
     */
    private static final int OVERLONG = 2 * PageView.LONGEST_SHORT;

    private final long born;
    private final long oldestLsn;

    /** Of its first key, and so the most that its fence can have. */
    private final int keyLength;

    private final int scale;

    // All written by the one thread that changes the queue; the first during a change of the block.
    private char sorted;
    private int newest;
    private int used;
    private boolean isLong;

    /** Written last, and so shows an entry to readers. */
    private volatile char appended;

    private Page(long oldestLsn, int keyLength, int scale, int length, QueueEditor editor) {
        this.keyLength = keyLength;
        this.scale = scale;
        this.born = editor.change();
        this.oldestLsn = oldestLsn;
        editor.allocate(this, length);
    }

    static Page of(Operation operation, long lsn, QueueEditor editor) {
        int size = PageView.sizeOf(operation.key().length, operation.value().length);
        Page page =
                new Page(lsn, operation.key().length, Scale.WIDEST, Math.max(MIN_GROWTH, size + PageView.SLOT), editor);
        PageView.write(requireNonNull(page.bytes()), page.offset(), operation, lsn);
        page.isLong = size > PageView.LONGEST_SHORT;
        page.used = page.isLong ? PageView.HEADER + operation.key().length + operation.value().length : size;
        page.setTable(new int[1]);
        return page;
    }

    /** The {@linkplain QueueEditor#change change} that made it. */
    public long born() {
        return born;
    }

    @Override
    public long oldestLsn() {
        return oldestLsn;
    }

    @Override
    public QueueNode withPage(byte[] key, QueueNode successor) {
        return successor;
    }

    int keyLength() {
        return keyLength;
    }

    /** Whether it can be appended to this page: neither is long. */
    boolean takes(Operation operation) {
        return !isLong && PageView.sizeOf(operation.key().length, operation.value().length) <= PageView.LONGEST_SHORT;
    }

    /**
     * Splits the page where the key belongs, or returns null unless it has entries on both sides of that.
     */
    @Nullable
    QueueNode splitAt(byte[] key, QueueEditor editor) {
        PageView view = ownView();
        Order all = view.live(Bounds.ALL, Long.MAX_VALUE);
        int below =
                view.live(new Bounds(Keys.LEAST, key, false), Long.MAX_VALUE).size();
        if (below == 0
                || view.live(Bounds.from(Keys.after(key)), Long.MAX_VALUE).isEmpty()) {
            return null;
        }
        QueueNode halves = split(view, all, below, 0, editor);
        editor.retire(this);
        return halves;
    }

    /** Gives an operation a page of its own beside this one, whose other keys must all be on one side of its key. */
    QueueNode beside(Operation operation, long lsn, QueueEditor editor) {
        byte[] key = operation.key();
        PageView view = ownView();
        Order below = view.live(new Bounds(Keys.LEAST, key, false), Long.MAX_VALUE);
        Order others = below.isEmpty() ? view.live(Bounds.from(Keys.after(key)), Long.MAX_VALUE) : below;
        Order earlier = view.live(Bounds.only(key), Long.MAX_VALUE);
        byte[] nearest = others.isEmpty() ? key : view.keyAt(others.at(below.isEmpty() ? 0 : below.size() - 1));
        Page rest = this;
        Page beneath = null;
        if (!earlier.isEmpty()) {
            rest = others.isEmpty() ? null : copyOf(view, others, 0, others.size(), 0, editor);
            if (Tag.isOperands(operation)) {
                beneath = rest == null ? this : copyOf(view, earlier, 0, earlier.size(), 0, editor);
            }
            if (beneath != this) {
                editor.retire(this);
            }
        }
        Page page = of(operation, lsn, editor);
        QueueNode own = beneath == null
                ? page
                : new Chain(key.clone(), page, false, new Chain(key.clone(), beneath, true, null));
        if (rest == null) {
            return own;
        }
        return below.isEmpty()
                ? Branch.split(own, fenceBetween(key, nearest), rest)
                : Branch.split(rest, fenceBetween(nearest, key), own);
    }

    /** Returns whether the page is now too long, and must be {@linkplain #compactOrSplit replaced}. */
    boolean add(Operation operation, long lsn, QueueEditor editor) {
        int end = used + PageView.sizeOf(operation.key().length, operation.value().length);
        int needed = end + PageView.SLOT * (sorted + appended + 1);
        boolean outgrown = needed > capacity();
        if (outgrown) {
            editor.grow(this, Math.max(needed, capacity() + MIN_GROWTH), used, PageView.SLOT * (sorted + appended));
        }
        PageView view = ownView();
        PageView.write(view.bytes(), offset() + used, operation, lsn);
        int slot = PageView.slotOf(view.rankOf(operation.key()), used, false);
        int count = appended + 1;
        view.bytes().putInt(view.table() - PageView.SLOT * count, slot);
        newest = (int) (lsn - oldestLsn);
        used = end;
        appended = (char) count;
        if (count >= editor.speriod()) {
            setTable(ownView().slots(Bounds.ALL));
        }
        return (outgrown && needed > editor.pageBytes()) || end > OVERLONG;
    }

    @Override
    public @Nullable QueueNode remove(FlushRange range, long lsn, QueueEditor editor) {
        if (oldestLsn >= lsn) {
            return this;
        }
        PageView view = ownView();
        Bounds bounds = Bounds.of(range);
        Order all = view.live(Bounds.ALL, editor.lsn());
        Order kept = new Order(all.size());
        for (int i = 0; i < all.size(); i++) {
            int at = all.at(i);
            if (editor.mirrors() && view.lsnAt(at) >= lsn && view.firstLsnAt(at) < lsn && view.isWithin(at, bounds)) {
                editor.noteSplitFold();
            }
            if (view.lsnAt(at) >= lsn || !view.isWithin(at, bounds)) {
                kept.add(at, all.isBeneath(i));
            }
        }
        // No flush comes for a mirror's page because it is old, and its entries' LSNs must stay within an int of its
        // own. A long page takes no more entries.
        if (kept.size() == all.size() && (isLong || !editor.mirrors())) {
            return this;
        }
        Page left = kept.isEmpty() ? null : copyOf(view, kept, 0, kept.size(), 0, editor);
        editor.retire(this);
        return left;
    }

    // Writers wait while a flush's entries are removed, and most of its pages need not be read for that.
    @Override
    public @Nullable QueueNode removeAllBefore(FlushRange range, long lsn, QueueEditor editor) {
        if (oldestLsn + newest >= lsn) {
            return remove(range, lsn, editor);
        }
        editor.retire(this);
        return null;
    }

    @Override
    public byte @Nullable [] firstKeyBefore(long lsn, byte[] from) throws IOException {
        if (oldestLsn >= lsn) {
            return null;
        }
        return new PageReader(this)
                .read(view -> Optional.ofNullable(firstKeyBefore(view, lsn, from)))
                .orElse(null);
    }

    private static byte @Nullable [] firstKeyBefore(PageView view, long lsn, byte[] from) {
        Bounds rest = Bounds.from(from);
        Order all = view.live(Bounds.ALL, Long.MAX_VALUE);
        for (int i = 0; i < all.size(); i++) {
            if (view.firstLsnAt(all.at(i)) < lsn && view.isWithin(all.at(i), rest)) {
                return view.keyAt(all.at(i));
            }
        }
        // The old entries may all have been replaced. Taking any other makes the page forget them.
        return view.isWithin(all.at(0), rest) ? view.keyAt(all.at(0)) : null;
    }

    boolean find(byte[] key, long lsn, Entry found) throws IOException {
        return new PageReader(this).read(view -> view.show(key, lsn, found));
    }

    /** Loads what an append needs. If the page moves meanwhile, those are other bytes of some slab. */
    void prefetch() {
        ByteBuffer bytes = bytes();
        if (bytes != null) {
            int last = bytes.limit() - 1;
            int slots = offset() + capacity() - PageView.SLOT * (sorted + appended + 1);
            PageView.keep(bytes.get(Math.min(offset(), last))
                    + bytes.get(Math.min(offset() + used, last))
                    + bytes.get(Math.min(offset() + used + PageView.LINE, last))
                    + bytes.get(Math.max(0, Math.min(slots, last))));
        }
    }

    /** For any thread. */
    PageView view() throws IOException {
        while (true) {
            int stamp = stamp();
            ByteBuffer bytes = bytes();
            SwappedBlock copy = copy();
            if (bytes != null) {
                return viewOf(stamp, bytes);
            } else if (isStill(stamp)) {
                if (copy == null) {
                    throw new IOException("the queued writes of this version have been released");
                }
                return viewOf(stamp, copy.read());
            }
        }
    }

    /** For the thread that changes the queue. */
    private PageView ownView() {
        return viewOf(0, requireNonNull(bytes()));
    }

    private PageView viewOf(int stamp, ByteBuffer bytes) {
        // First, so that the rest is at least as new.
        int later = appended;
        int count = sorted;
        int table = offset() + capacity() - PageView.SLOT * count;
        return new PageView(stamp, bytes, offset(), table, count, later, used, scale, oldestLsn, oldestLsn + newest);
    }

    /** Takes a slot for every entry. */
    private void setTable(int[] slots) {
        ByteBuffer bytes = requireNonNull(bytes());
        int table = offset() + capacity() - PageView.SLOT * slots.length;
        beginChange();
        for (int i = 0; i < slots.length; i++) {
            bytes.putInt(table + PageView.SLOT * i, slots[i]);
        }
        sorted = (char) slots.length;
        appended = 0;
        endChange();
    }

    QueueNode compactOrSplit(QueueEditor editor) {
        Folded folded = Folded.of(ownView(), editor);
        PageView view = folded.view();
        Order all = folded.order();
        int live = sizeOf(view, all, 0, all.size());
        boolean isFull = live > editor.pageBytes() * 3 / 4;
        int middle = isFull ? middleOf(view, all, live) : 0;
        int room = editor.roomAfterFilling();
        QueueNode successor;
        if (middle > 0) {
            successor = split(view, all, middle, room, editor);
        } else if (isFull && view.isOperands(all.at(0))) {
            successor = new Chain(view.keyAt(all.at(0)), copyOf(view, all, 0, all.size(), 0, editor), true, null);
        } else {
            successor = copyOf(view, all, 0, all.size(), room, editor);
        }
        editor.retire(this);
        return successor;
    }

    /** The first entry of a key, as soon after half of the bytes as there is one; or 0 if all are of one key. */
    private static int middleOf(PageView view, Order all, int bytes) {
        int middle = 0;
        int left = 0;
        for (int i = 1, before = 0; i < all.size() && left < bytes / 2; i++) {
            before += sizeOf(view, all, i - 1, i);
            if (!all.isBeneath(i)) {
                middle = i;
                left = before;
            }
        }
        return middle;
    }

    private static QueueNode split(PageView view, Order all, int middle, int room, QueueEditor editor) {
        return Branch.split(
                copyOf(view, all, 0, middle, room, editor),
                fenceBetween(view.keyAt(all.at(middle - 1)), view.keyAt(all.at(middle))),
                copyOf(view, all, middle, all.size(), room, editor));
    }

    private static Page copyOf(PageView view, Order order, int from, int to, int room, QueueEditor editor) {
        long oldest = Long.MAX_VALUE;
        long latest = 0;
        for (int i = from; i < to; i++) {
            oldest = Math.min(oldest, view.firstLsnAt(order.at(i)));
            latest = Math.max(latest, view.lsnAt(order.at(i)));
        }
        int scale = view.scaleFor(order.at(from), order.at(to - 1));
        int prefix = Scale.prefixOf(scale);
        long first = view.headAt(order.at(from), prefix);
        Page page = new Page(
                oldest, view.keyLengthAt(order.at(from)), scale, Math.max(room, sizeOf(view, order, from, to)), editor);
        ByteBuffer bytes = requireNonNull(page.bytes());
        int[] moved = new int[to - from];
        int end = 0;
        for (int i = from; i < to; i++) {
            int size = view.sizeAt(order.at(i));
            bytes.put(page.offset() + end, view.bytes(), view.base() + order.at(i), size);
            int rank = Scale.rank(scale, first, view.headAt(order.at(i), prefix));
            moved[i - from] = PageView.slotOf(rank, end, i > from && order.isBeneath(i));
            end += size;
        }
        page.used = end;
        page.newest = (int) (latest - oldest);
        page.setTable(moved);
        return page;
    }

    /** With their slots. */
    private static int sizeOf(PageView view, Order order, int from, int to) {
        int size = 0;
        for (int i = from; i < to; i++) {
            size += view.sizeAt(order.at(i)) + PageView.SLOT;
        }
        return size;
    }

    static byte[] fenceBetween(byte[] left, byte[] right) {
        return Arrays.copyOf(right, Keys.commonPrefix(left, 0, left.length, right, 0, right.length) + 1);
    }
}
