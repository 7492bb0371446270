package io.piotree.tree.node;

import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Bloom filters, worked on where they lie. The first byte counts the <i>slices</i> that follow, in each of which a key
 * sets one bit. A slice is half full, and so halves the keys that are let through. So the first few slices of a filter
 * are the best filter of their size. One of no bytes may hold anything.
 */
public final class Filter {
    /** Ten bits a key, which let through under one key in a hundred. */
    public static final int WHOLE = 7;
    /** A key that is let through costs the rewriting of a leaf. */
    public static final int FOR_VALUES = 11;
    /** Appended runs fill their filter only just before the leaf is shrunk. */
    public static final int FOR_RUNS = 5;

    private static final double SLICE_BYTES_A_KEY = 1 / Math.log(2) / Byte.SIZE;
    private static final long STEP = 0x9e3779b97f4a7c15L;

    private Filter() {}

    /** An empty filter for so many keys. */
    public static byte[] forKeys(int keys, int slices) {
        byte[] filter = new byte[lengthFor(keys, slices)];
        filter[0] = (byte) slices;
        return filter;
    }

    public static int lengthFor(int keys, int slices) {
        return 1 + slices * Math.max(1, (int) Math.ceil(keys * SLICE_BYTES_A_KEY));
    }

    public static byte[] of(EntryList entries, int from, int to) {
        return of(entries, from, to, 0);
    }

    /** With their prefixes of this length too. */
    public static byte[] of(EntryList entries, int from, int to, int prefixLength) {
        byte[] filter = forKeys(itemsOf(entries, from, to, prefixLength), WHOLE);
        addAll(filter, 0, filter.length, entries, from, to);
        addPrefixes(filter, 0, filter.length, entries, from, to, prefixLength);
        return filter;
    }

    /** One that has bytes, and yet may hold anything. */
    static byte[] ofAllKeys() {
        return new byte[1];
    }

    /** About how many keys a whole filter of this length is for. */
    static int keysOf(int length) {
        return (int) ((double) (length - 1) / WHOLE / SLICE_BYTES_A_KEY);
    }

    public static void addAll(byte[] bytes, int at, int length, EntryList entries, int from, int to) {
        int sliceBits = sliceBitsOf(bytes[at], length);
        for (int i = from; i < to; i++) {
            add(bytes, at, sliceBits, Keys.hash(entries.array(), entries.offset(i), entries.keyLength(i)));
        }
    }

    /** Adds the prefixes of this length, for a {@link Sought} of a range. A length of 0 adds none. */
    static void addPrefixes(byte[] bytes, int at, int length, EntryList entries, int from, int to, int prefixLength) {
        int sliceBits = sliceBitsOf(bytes[at], length);
        for (int i = from; prefixLength > 0 && i < to; i++) {
            if (entries.keyLength(i) >= prefixLength) {
                add(bytes, at, sliceBits, Keys.hash(entries.array(), entries.offset(i), prefixLength));
            }
        }
    }

    /** How many keys and prefixes these entries would add. */
    public static int itemsOf(EntryList entries, int from, int to, int prefixLength) {
        int items = to - from;
        for (int i = from; prefixLength > 0 && i < to; i++) {
            boolean isNew = i == from || entries.commonPrefix(i - 1, i) < prefixLength;
            items += isNew && entries.keyLength(i) > prefixLength ? 1 : 0;
        }
        return items;
    }

    private static void add(byte[] bytes, int at, int sliceBits, long hash) {
        long point = hash;
        for (int slice = 0, slices = bytes[at]; slice < slices; slice++, point *= STEP) {
            int bit = slice * sliceBits + bitOf(point, sliceBits);
            bytes[at + 1 + (bit >>> 3)] |= (byte) (1 << (bit & 7));
        }
    }

    private static int sliceBitsOf(int slices, int length) {
        return (length - 1) / slices * Byte.SIZE;
    }

    /** A copy of its first few slices. */
    static byte[] thinned(byte[] filter, int slices) {
        byte[] thin = Arrays.copyOf(filter, 1 + (filter.length - 1) / filter[0] * slices);
        thin[0] = (byte) slices;
        return thin;
    }

    public static boolean isWhole(byte[] filter) {
        return filter.length > WHOLE && filter[0] == WHOLE;
    }

    public static boolean mayHold(byte[] bytes, int at, int length, long hash) {
        return mayHold(ByteBuffer.wrap(bytes), at, length, hash);
    }

    /** It looks at no byte beyond its length, whatever they are. */
    static boolean mayHold(ByteBuffer bytes, int at, int length, long hash) {
        int slices = length == 0 ? 0 : bytes.get(at) & 0xff;
        if (slices == 0 || slices >= length) {
            return Format1.mayHold(bytes, at + 1, length - 1, hash);
        }
        int sliceBits = sliceBitsOf(slices, length);
        long point = hash;
        int all = 1;
        // Three at a time, so that their misses of the processor's cache overlap.
        for (int slice = 0; slice < slices && (slice % 3 != 0 || all != 0); slice++, point *= STEP) {
            int bit = slice * sliceBits + bitOf(point, sliceBits);
            all &= bytes.get(at + 1 + (bit >>> 3)) >> (bit & 7);
        }
        return all != 0;
    }

    private static int bitOf(long point, int sliceBits) {
        return (int) (((point >>> 32) * sliceBits) >>> 32);
    }
}
