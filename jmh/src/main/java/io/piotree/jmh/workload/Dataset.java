package io.piotree.jmh.workload;

import java.util.Locale;

/**
 * Entries that are computed, not stored. An entry is named by its <i>rank</i>, its place in key order.
 *
 * <p>The first eight bytes of a key are a random point in its rank's share of the 64-bit numbers. Keys therefore look
 * random and share little, yet a scan can be checked for the exact entry at each step. The rest of the key, and the
 * value, follow from those bytes.
 */
public final class Dataset {
    private static final Words WORDS = new Words();

    private final int entries;
    private final int keyBytes;
    private final int valueBytes;
    private final Values values;
    private final long share;
    private final long jitter;
    private final Permutation shuffle;

    public Dataset(int entries, int keyBytes, int valueBytes) {
        this(entries, keyBytes, valueBytes, WORDS);
    }

    private Dataset(int entries, int keyBytes, int valueBytes, Values values) {
        if (entries < 1 || keyBytes < Long.BYTES || valueBytes < 0) {
            throw new IllegalArgumentException("a data set needs at least one entry, and keys of at least 8 bytes");
        }
        this.entries = entries;
        this.keyBytes = keyBytes;
        this.valueBytes = valueBytes;
        this.values = values;
        share = Long.divideUnsigned(-1, entries) & ~1L;
        jitter = Long.highestOneBit(share) - 1;
        shuffle = new Permutation(entries, 1);
    }

    /** Keys of 16 bytes, and JSON documents as values. */
    public static Dataset ofDocuments(int entries) {
        return new Dataset(entries, 16, Documents.BYTES, new Documents());
    }

    /** So many entries of the same kind. */
    public Dataset resized(int count) {
        return new Dataset(count, keyBytes, valueBytes, values);
    }

    public int entries() {
        return entries;
    }

    /** The size of all keys and values. */
    public long bytes() {
        return (long) entries * (keyBytes + valueBytes);
    }

    /** The rank that comes at this index when the entries are put in random order. */
    public int shuffled(int index) {
        return shuffle.at(index);
    }

    byte[] newKey() {
        return new byte[keyBytes];
    }

    byte[] newValue() {
        return new byte[valueBytes];
    }

    byte[] key(int rank, byte[] into) {
        return WORDS.fill(head(rank), into);
    }

    /** A key near that of the rank. It is never present, because its first word is odd. */
    byte[] absentKey(int rank, byte[] into) {
        return WORDS.fill((rank * share + (mix(~rank) & jitter)) | 1, into);
    }

    byte[] value(int rank, byte version, byte[] into) {
        return values.fill(valueSeed(head(rank), version), into);
    }

    boolean isValue(int rank, byte version, byte[] value) {
        return value.length == valueBytes && values.matches(valueSeed(head(rank), version), value);
    }

    boolean isEntry(int rank, byte version, byte[] key, byte[] value) {
        long head = head(rank);
        return key.length == keyBytes
                && value.length == valueBytes
                && WORDS.matches(head, key)
                && values.matches(valueSeed(head, version), value);
    }

    private long head(int rank) {
        return (rank * share + (mix(rank) & jitter)) & ~1L;
    }

    private static long valueSeed(long head, byte version) {
        return (~head + version) * Words.STEP;
    }

    private static long mix(long x) {
        long y = (x + 1) * Words.STEP;
        y = (y ^ (y >>> 32)) * 0xbf58476d1ce4e5b9L;
        return y ^ (y >>> 29);
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%,d entries of %d + %,d bytes", entries, keyBytes, valueBytes);
    }
}
