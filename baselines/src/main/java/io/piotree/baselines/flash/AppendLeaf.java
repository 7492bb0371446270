package io.piotree.baselines.flash;

import io.piotree.baselines.flash.chip.Chip;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A leaf that changes on the chip only by turning ones into zeros: a sorted list, then keys in the order they came.
 *
 * <p>After the header come a bit for each position, cleared when its entry is deleted or replaced; the sorted list;
 * slots for up to half a leaf of new keys; and the subclass's metadata. A slot is a key, a value, a byte that is
 * cleared when the slot is taken, and the subclass's extra bytes. Positions number the sorted list and then the slots.
 */
abstract class AppendLeaf extends Image {
    final int metadata;

    private final int entryBytes;
    private final int slotBytes;
    private final int sortedList;

    /** The bytes that differ from the chip's. */
    private final BitSet changed = new BitSet();

    private int sorted;
    private int appended;

    AppendLeaf(Layout layout, byte[] bytes, int extraBytes) {
        super(layout, bytes);
        entryBytes = Integer.BYTES + layout.options.valueBytes();
        slotBytes = entryBytes + 1 + extraBytes;
        sortedList = sortedListOffset(layout.options);
        metadata = metadataOffset(layout.options, extraBytes);
        sorted = count();
        while (appended < maxAppended() && bytes[slot(appended) + entryBytes] != Chip.ERASED) {
            appended++;
        }
    }

    static int metadataOffset(FlashOptions options, int extraBytes) {
        int entries = options.leafEntries();
        return sortedListOffset(options)
                + entries * (Integer.BYTES + options.valueBytes())
                + entries / 2 * (1 + extraBytes);
    }

    private static int sortedListOffset(FlashOptions options) {
        return HEADER + (options.leafEntries() + 7) / 8;
    }

    /** The slot where the key is live, or -1. {@code rank} keys of the sorted list are below it. */
    abstract int findAppended(int key, int rank);

    /** Brings the metadata up to date with the newest slot. */
    abstract void index(int slot, int rank);

    /** Makes the entries the sorted list of this leaf, which is blank. */
    final AppendLeaf fill(SortedNode entries) {
        System.arraycopy(entries.bytes, HEADER, bytes, sortedList, entries.count() * entryBytes);
        sorted = entries.count();
        setCount(sorted);
        return this;
    }

    final int appended() {
        return appended;
    }

    final boolean isFull() {
        return appended == maxAppended();
    }

    final boolean isClean() {
        return appended == 0 && IntStream.range(0, sorted).allMatch(this::isLive);
    }

    final byte @Nullable [] get(int key) {
        int position = position(key, searchSortedList(key));
        return position < 0 ? null : value(position);
    }

    /** The leaf must not be full. */
    final void put(int key, byte[] value) {
        int found = searchSortedList(key);
        kill(position(key, found));
        int at = slot(appended);
        view.putInt(at, key).put(at + Integer.BYTES, value).put(at + entryBytes, (byte) 0);
        changed.set(at, at + entryBytes + 1);
        index(appended++, rank(found));
    }

    final void remove(int key) {
        kill(position(key, searchSortedList(key)));
    }

    /** A copy of the live entries. */
    final SortedNode toSorted() {
        SortedNode node = SortedNode.empty(layout, LEAF);
        for (int position = 0; position < sorted + appended; position++) {
            if (isLive(position)) {
                node.put(view.getInt(offset(position)), value(position));
            }
        }
        return node;
    }

    @Override
    final void save(int id, Translation translation) {
        if (dirty) {
            translation.write(id, bytes);
            return;
        }
        int pageBytes = translation.blocks.pageBytes;
        for (int at = changed.nextSetBit(0); at >= 0; at = changed.nextSetBit((at / pageBytes + 1) * pageBytes)) {
            translation.reprogram(id, bytes, at / pageBytes);
        }
    }

    final int keyIn(int slot) {
        return view.getInt(slot(slot));
    }

    final boolean isLiveIn(int slot) {
        return isLive(sorted + slot);
    }

    /** Where a slot's extra bytes start. */
    final int extraOf(int slot) {
        return slot(slot) + entryBytes + 1;
    }

    final void programByte(int at, int value) {
        bytes[at] = (byte) value;
        changed.set(at);
    }

    final void programChar(int at, int value) {
        programByte(at, value >> Byte.SIZE);
        programByte(at + 1, value);
    }

    private int searchSortedList(int key) {
        return layout.binarySearch(view, sortedList, entryBytes, sorted, key);
    }

    /** Where the key is live, or -1, given what the search of the sorted list found. */
    private int position(int key, int found) {
        if (found >= 0 && isLive(found)) {
            return found;
        }
        int slot = findAppended(key, rank(found));
        return slot < 0 ? -1 : sorted + slot;
    }

    private static int rank(int found) {
        return found >= 0 ? found : ~found;
    }

    private boolean isLive(int position) {
        return (bytes[HEADER + position / 8] & (1 << (position % 8))) != 0;
    }

    private void kill(int position) {
        if (position >= 0) {
            int at = HEADER + position / 8;
            programByte(at, bytes[at] & ~(1 << (position % 8)));
        }
    }

    private byte[] value(int position) {
        return Arrays.copyOfRange(bytes, offset(position) + Integer.BYTES, offset(position) + entryBytes);
    }

    private int offset(int position) {
        return position < sorted ? sortedList + position * entryBytes : slot(position - sorted);
    }

    private int slot(int slot) {
        return sortedList + sorted * entryBytes + slot * slotBytes;
    }

    /** Negative in a blank leaf, whose count is still erased. */
    private int maxAppended() {
        return Math.min(layout.options.leafEntries() / 2, layout.options.leafEntries() - sorted);
    }
}
