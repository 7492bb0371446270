package io.piotree.tree.node;

import io.piotree.entry.Bytes;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Extent;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads the nodes of format 1. Its runs are those of today, so its leaves are read as they are, and only the entries
 * for nodes are translated:
 *
 * <pre>
 * u32 first block, u8 blocks, u16 bytes used, u32 checksum; and for a leaf
 * u16 length of the base, u8 runs and u8 deletes that it may still take
 * u16 bytes of the base's filter, u16 bytes of the runs' filter, then those filters
 * a run from each base segment's fence to its u16 end and u32 checksum
 * </pre>
 */
final class Format1 {
    private static final int BLOCKS = 4;
    private static final int LENGTH = 5;
    private static final int CHECKSUM = 7;
    private static final int BASE_LENGTH = 11;
    private static final int APPENDS_LEFT = 13;
    private static final int BASE_FILTER_BYTES = 15;
    private static final int RUNS_FILTER_BYTES = 17;
    private static final int FILTERS = 19;
    private static final int SEGMENT_BYTES = 6;
    private static final int PROBES = 4;

    private Format1() {}

    /** An internal node as it would be written today, or null if it makes no sense. */
    static byte @Nullable [] internalNode(byte[] stored) {
        Run old = new Segment(stored).newestRun();
        if (old.problem() != null) {
            return null;
        }
        EntryList children = new EntryList();
        for (int i = 0; i < old.count(); i++) {
            NodeRef child = entry(Arrays.copyOfRange(stored, old.valueAt(i), old.valueEnd(i)));
            if (child == null) {
                return null;
            }
            children.add(Kind.PUT, old.key(i), child.encoded());
        }
        return Run.encode(children, 0, children.size(), 0, 0);
    }

    /** Likewise. */
    static @Nullable NodeRef entry(byte[] old) {
        if (old.length == BASE_LENGTH) {
            return withPlace(new byte[NodeRef.BYTES], old, NodeRef.VALUES | NodeRef.OWN_FORMAT_1);
        } else if (old.length < FILTERS) {
            return null;
        }
        int runsFilterAt = FILTERS + Bytes.getU16(old, BASE_FILTER_BYTES);
        int fencesAt = runsFilterAt + Bytes.getU16(old, RUNS_FILTER_BYTES);
        EntryList segments = segments(old, fencesAt);
        if (segments == null || fencesAt > Run.LONGEST_NARROW) {
            return null;
        }
        // Only a leaf that had outside values was barred from taking a first run. Now none takes any more.
        int baseLength = Bytes.getU16(old, BASE_LENGTH);
        boolean values = old[APPENDS_LEFT] == 0 && Bytes.getU16(old, LENGTH) == baseLength;
        byte[] entry = Leaf.entryOf(
                baseLength,
                segments,
                filter(old, FILTERS, runsFilterAt),
                values ? Filter.ofAllKeys() : Keys.LEAST,
                filter(old, runsFilterAt, fencesAt));
        return withPlace(entry, old, values ? NodeRef.VALUES : 0);
    }

    /** A key sets four bits anywhere in the filter. */
    static boolean mayHold(ByteBuffer bytes, int at, int length, long hash) {
        int all = 1;
        for (int probe = 0; length > 0 && probe < PROBES; probe++) {
            long point = Integer.toUnsignedLong((int) hash + probe * (int) (hash >>> 32));
            int bit = (int) ((point * length * Byte.SIZE) >>> 32);
            all &= bytes.get(at + (bit >>> 3)) >> (bit & 7);
        }
        return all != 0;
    }

    private static @Nullable EntryList segments(byte[] old, int at) {
        if (!Run.isPossible(old, at, old.length) || new Run(old, at, old.length).problem() != null) {
            return null;
        }
        Run fences = new Run(old, at, old.length);
        EntryList segments = new EntryList();
        for (int i = 0; i < fences.count(); i++) {
            int value = fences.valueAt(i);
            if (fences.valueEnd(i) - value != SEGMENT_BYTES) {
                return null;
            }
            Leaf.addSegment(segments, fences.key(i), Bytes.getU16(old, value), Bytes.getInt(old, value + 2));
        }
        return segments;
    }

    /** A first byte of 0 marks it as one of these. */
    private static byte[] filter(byte[] old, int from, int to) {
        byte[] filter = new byte[from == to ? 0 : 1 + to - from];
        System.arraycopy(old, from, filter, Math.min(1, filter.length), to - from);
        return filter;
    }

    private static NodeRef withPlace(byte[] entry, byte[] old, int flags) {
        Extent extent = new Extent(Bytes.getInt(old, 0), old[BLOCKS] & 0xff);
        return NodeRef.encode(
                entry, extent, NodeRef.FORMAT_1 | flags, Bytes.getU16(old, LENGTH), Bytes.getInt(old, CHECKSUM));
    }
}
