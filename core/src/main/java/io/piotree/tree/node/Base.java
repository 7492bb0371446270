package io.piotree.tree.node;

import io.piotree.cipher.Encryption;
import io.piotree.compress.Compressor;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.io.Alignment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A leaf's base on its way to the disk: sorted entries, cut into segments, and then their filter. Segments that are not
 * compressed end on block boundaries if they can.
 */
public final class Base {
    /** A segment is at least this many times its fence, which bounds the parent's entry whatever the keys. */
    private static final int BYTES_PER_FENCE_BYTE = 8;

    /** A segment has so many of these that more would compress no better, and only take longer to inflate. */
    private static final int SHORT_ENTRY = 64;

    /** One segment. It may be compressed and encrypted to be {@code stored}, and ends at {@code end} in the leaf. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    public record Piece(byte[] fence, byte[] bytes, byte[] stored, int end, int checksum) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    private record Cut(byte[] fence, byte[] bytes, int padding) {}

    private final List<Piece> pieces = new ArrayList<>();
    private final Encryption encryption;
    private final byte[] filter;
    private final byte[] storedFilter;
    private int length;

    /**
     * Takes at least one entry. The segment size is a power of two. Where long entries have been compressing well a
     * segment takes half as many again, which compress better and faster; more would slow a lookup in spare memory,
     * which copies it. The filter may be of no bytes.
     */
    public Base(
            EntryList entries,
            int from,
            int to,
            int segmentSize,
            Compressor compressor,
            Encryption encryption,
            byte[] filter) {
        this.encryption = encryption;
        this.filter = filter;
        this.storedFilter = filter.length == 0 ? filter : encryption.encrypt(filter);
        // The first fence means nothing, so it is what lets the others share the longest prefix.
        byte[] fence = Arrays.copyOf(entries.key(from), entries.commonPrefix(from, to - 1));
        List<Cut> cuts = new ArrayList<>();
        boolean isLarger =
                compressor.hasHalved() && entries.offset(to) - entries.offset(from) > (long) SHORT_ENTRY * (to - from);
        for (int first = from, inflated = 0, end; first < to; first = end) {
            int room = isLarger
                    ? segmentSize + segmentSize / 2
                    : Alignment.up(inflated + segmentSize / 2, segmentSize) - inflated - encryption.overhead();
            end = cuts.size() + 1 == Leaf.MAX_SEGMENTS ? to : cut(entries, first, to, room);
            int gap = room - Run.length(entries, first, end);
            int padding = end < to && gap > 0 && gap <= segmentSize / 16 ? gap : 0;
            byte[] bytes = Run.encodePadded(entries, first, end, padding);
            inflated += bytes.length + encryption.overhead();
            cuts.add(new Cut(first == from && end == to ? Keys.LEAST : fence, bytes, padding));
            fence = end < to ? entries.fenceBefore(end) : fence;
        }
        byte[] @Nullable [] compressed =
                compressor.compress(cuts.stream().map(Cut::bytes).toList());
        for (int i = 0; i < cuts.size(); i++) {
            add(cuts.get(i), compressed[i]);
        }
        length += storedFilter.length;
    }

    /** About how many times longer these entries are than they would be as a base. It looks at one segment. */
    public static double expansionOf(EntryList entries, int segmentSize, Compressor compressor) {
        int from = entries.size() / 2;
        byte[] bytes = Run.encodePadded(entries, from, cut(entries, from, entries.size(), segmentSize), 0);
        byte[] compressed = compressor.compress(bytes);
        return compressed == null ? 1 : (double) bytes.length / compressed.length;
    }

    public List<Piece> pieces() {
        return pieces;
    }

    public byte[] filter() {
        return filter;
    }

    /** What compression has taken off its length. */
    public int saved() {
        return pieces.stream()
                .mapToInt(piece -> piece.bytes().length + encryption.overhead() - piece.stored().length)
                .sum();
    }

    /** As it is stored. */
    public int length() {
        return length;
    }

    /** Padded with zeros to this size. */
    public byte[] toArray(int size) {
        ByteBuffer all = ByteBuffer.allocate(size);
        pieces.forEach(piece -> all.put(piece.stored()));
        return all.put(storedFilter).array();
    }

    private void add(Cut cut, byte @Nullable [] compressed) {
        byte[] bytes = cut.bytes();
        byte[] stored = encryption.encrypt(compressed == null ? bytes : compressed);
        int checksum = compressed == null
                ? Run.chain(0, bytes, cut.padding(), bytes.length - cut.padding())
                : Stored.checksum(compressed);
        length += stored.length;
        pieces.add(new Piece(cut.fence(), bytes, stored, length, checksum));
    }

    private static int cut(EntryList entries, int from, int to, int room) {
        int end = Splits.mostThatFit(entries, from, from + 1, to, room);
        while (end < to
                && Run.estimate(entries, from, end)
                        < Math.max(room / 2, BYTES_PER_FENCE_BYTE * (entries.commonPrefix(end - 1, end) + 1))) {
            end++;
        }
        return end;
    }
}
