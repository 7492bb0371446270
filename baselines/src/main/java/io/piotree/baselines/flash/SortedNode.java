package io.piotree.baselines.flash;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A conventional node: after the header, entries of a key and a payload in key order. A leaf's payload is a value. An
 * internal node's is a child's id, and its key is the least that the child may hold.
 */
final class SortedNode extends Image {
    private final int entryBytes;
    private final int capacity;

    SortedNode(Layout layout, byte[] bytes) {
        super(layout, bytes);
        if (bytes[0] != LEAF && bytes[0] != INTERNAL) {
            throw new IllegalStateException("the chip holds no node where one was written");
        }
        entryBytes = Integer.BYTES + (isLeaf() ? layout.options.valueBytes() : Integer.BYTES);
        capacity = isLeaf() ? layout.options.leafEntries() : layout.options.fanout();
    }

    static SortedNode empty(Layout layout, byte kind) {
        SortedNode node = new SortedNode(layout, layout.blank(kind));
        node.setCount(0);
        return node;
    }

    static int leafBytes(FlashOptions options) {
        return HEADER + options.leafEntries() * (Integer.BYTES + options.valueBytes());
    }

    static int internalBytes(FlashOptions options) {
        return HEADER + options.fanout() * 2 * Integer.BYTES;
    }

    static byte[] pointerTo(int child) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(child).array();
    }

    byte kind() {
        return bytes[0];
    }

    boolean isLeaf() {
        return kind() == LEAF;
    }

    boolean isFull() {
        return count() == capacity;
    }

    boolean hasRoomFor(int key) {
        return !isFull() || find(key) >= 0;
    }

    int payloadBytes() {
        return entryBytes - Integer.BYTES;
    }

    int key(int index) {
        return view.getInt(offset(index));
    }

    byte[] payload(int index) {
        return Arrays.copyOfRange(bytes, offset(index) + Integer.BYTES, offset(index + 1));
    }

    int child(int index) {
        return view.getInt(offset(index) + Integer.BYTES);
    }

    /** The key's index, or the complement of where it would go. */
    int find(int key) {
        return layout.binarySearch(view, HEADER, entryBytes, count(), key);
    }

    /** The index of the last entry at or below the key, or 0 if there is none. */
    int floor(int key) {
        int index = find(key);
        return index >= 0 ? index : Math.max(0, ~index - 1);
    }

    byte @Nullable [] get(int key) {
        int index = find(key);
        return index < 0 ? null : payload(index);
    }

    void put(int key, byte[] payload) {
        int index = find(key);
        if (index < 0) {
            index = ~index;
            System.arraycopy(bytes, offset(index), bytes, offset(index + 1), (count() - index) * entryBytes);
            setCount(count() + 1);
        }
        view.putInt(offset(index), key).put(offset(index) + Integer.BYTES, payload);
        dirty = true;
    }

    void remove(int key) {
        int index = find(key);
        if (index >= 0) {
            System.arraycopy(bytes, offset(index + 1), bytes, offset(index), (count() - index - 1) * entryBytes);
            setCount(count() - 1);
        }
    }

    /** A copy of the entries from an index on. */
    SortedNode tail(int from) {
        SortedNode tail = empty(layout, kind());
        System.arraycopy(bytes, offset(from), tail.bytes, HEADER, (count() - from) * entryBytes);
        tail.setCount(count() - from);
        return tail;
    }

    /** Moves the entries from an index on to a new node. */
    SortedNode splitOff(int from) {
        SortedNode right = tail(from);
        setCount(from);
        return right;
    }

    private int offset(int index) {
        return HEADER + index * entryBytes;
    }
}
