package io.piotree.tree.node;

import io.piotree.entry.Bytes;
import io.piotree.entry.EntryList;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Extent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A leaf as its parent's entry describes it: the paper's LSMap, which is so versioned with the tree.
 *
 * <p>A leaf's extent holds a sorted base, cut into segments of about a block, and then one sorted run for each flush
 * that has reached it since it was last shrunk. So a flush visits few, large leaves, while a lookup reads one small
 * segment: the filters say whether its key can be in the runs or in the base, and the fences say where in the base.
 *
 * <pre>
 * the fields of a {@link NodeRef}
 * u16 length of the base
 * u8 how many more runs, and u8 how many more deletes, it may take before it is shrunk
 * u16 bytes of the base's filter, u16 bytes of the runs' filter, then those filters
 * a {@link Run} from each base segment's fence to its u16 end and u32 checksum
 * </pre>
 *
 * A leaf with outside values takes no runs, and its second filter is of the keys that have those values.
 */
public record Leaf(NodeRef ref) {
    static final int MAX_SEGMENTS = 30;

    private static final int BASE_LENGTH = NodeRef.BYTES;
    private static final int APPENDS_LEFT = BASE_LENGTH + 2;
    private static final int DELETES_LEFT = APPENDS_LEFT + 1;
    private static final int BASE_FILTER_BYTES = DELETES_LEFT + 1;
    private static final int RUNS_FILTER_BYTES = BASE_FILTER_BYTES + 2;
    private static final int FILTERS = RUNS_FILTER_BYTES + 2;
    private static final int SEGMENT_BYTES = 6;

    /** The entry for a leaf that has only its base. */
    public static NodeRef describe(
            Extent extent, Base base, byte[] filter, byte[] valuesFilter, int appends, int deletes) {
        EntryList segments = new EntryList();
        byte[] value = new byte[SEGMENT_BYTES];
        for (Base.Piece piece : base.pieces()) {
            Bytes.putU16(value, 0, piece.end());
            Bytes.putInt(value, 2, piece.checksum());
            segments.add(Kind.PUT, piece.fence(), value);
        }
        byte[] map = Run.encode(segments, 0, segments.size(), 0, 0);
        byte[] entry = new byte[FILTERS + filter.length + valuesFilter.length + map.length];
        Bytes.putU16(entry, BASE_LENGTH, base.length());
        entry[APPENDS_LEFT] = (byte) appends;
        entry[DELETES_LEFT] = (byte) deletes;
        Bytes.putU16(entry, BASE_FILTER_BYTES, filter.length);
        System.arraycopy(filter, 0, entry, FILTERS, filter.length);
        Bytes.putU16(entry, RUNS_FILTER_BYTES, valuesFilter.length);
        System.arraycopy(valuesFilter, 0, entry, FILTERS + filter.length, valuesFilter.length);
        System.arraycopy(map, 0, entry, entry.length - map.length, map.length);
        return NodeRef.encode(entry, extent, base.length(), 0);
    }

    /** The entry once this run, which ends at {@code length}, is appended. The first run sets its filter's size. */
    public NodeRef withRun(EntryList entries, int from, int to, byte[] run, int length, int firstFilterBytes) {
        int added = hasRuns() ? 0 : firstFilterBytes;
        int filterAt = runsFilterAt() - ref.start;
        int size = ref.end - ref.start;
        byte[] entry = new byte[size + added];
        System.arraycopy(ref.bytes, ref.start, entry, 0, filterAt);
        System.arraycopy(ref.bytes, runsFilterAt(), entry, filterAt + added, size - filterAt);
        entry[APPENDS_LEFT] = (byte) (appendsLeft() - 1);
        entry[DELETES_LEFT] = (byte) (deletesLeft() - entries.count(Kind.DELETE, from, to));
        int filterBytes = u16(RUNS_FILTER_BYTES) + added;
        Bytes.putU16(entry, RUNS_FILTER_BYTES, filterBytes);
        Filter.addAll(entry, filterAt, filterBytes, entries, from, to);
        return NodeRef.encode(entry, ref.extent(), length, Run.chain(ref.checksum(), run, 0, run.length));
    }

    public int baseLength() {
        return u16(BASE_LENGTH);
    }

    public int appendsLeft() {
        return ref.bytes[ref.start + APPENDS_LEFT] & 0xff;
    }

    public int deletesLeft() {
        return ref.bytes[ref.start + DELETES_LEFT] & 0xff;
    }

    public boolean hasRuns() {
        return ref.length() > baseLength();
    }

    /** Whether its base may refer to outside values. Such a leaf never takes a run. */
    public boolean mayHoldOutsideValues() {
        return appendsLeft() == 0 && !hasRuns();
    }

    public boolean mayHoldOutsideValue(long hash) {
        return mayHoldOutsideValues() && Filter.mayHold(ref.bytes, runsFilterAt(), u16(RUNS_FILTER_BYTES), hash);
    }

    public byte[] baseFilter() {
        return Arrays.copyOfRange(ref.bytes, ref.start + FILTERS, runsFilterAt());
    }

    public byte[] runsFilter() {
        return Arrays.copyOfRange(ref.bytes, runsFilterAt(), fencesAt());
    }

    public boolean hasRunsFilter() {
        return u16(RUNS_FILTER_BYTES) > 0;
    }

    public boolean runsMayHold(long hash) {
        return hasRuns() && Filter.mayHold(ref.bytes, runsFilterAt(), u16(RUNS_FILTER_BYTES), hash);
    }

    public boolean baseMayHold(long hash) {
        return Filter.mayHold(ref.bytes, ref.start + FILTERS, u16(BASE_FILTER_BYTES), hash);
    }

    /** The appended runs, which are of no length if there are none. */
    public SegmentRef runs() {
        return new SegmentRef(
                ref.block(), SegmentRef.APPENDED, baseLength(), ref.length() - baseLength(), ref.checksum());
    }

    /** A fence for each segment of the base. */
    public Run fences() {
        return new Run(ref.bytes, fencesAt(), ref.end);
    }

    public SegmentRef base(int index) {
        Run fences = fences();
        int offset = index == 0 ? 0 : Bytes.getU16(ref.bytes, fences.valueAt(index - 1));
        int at = fences.valueAt(index);
        return new SegmentRef(
                ref.block(), index, offset, Bytes.getU16(ref.bytes, at) - offset, Bytes.getInt(ref.bytes, at + 2));
    }

    public SegmentRef baseFor(byte[] key, int keyOffset, int keyLength) {
        return base(fences().floor(key, keyOffset, keyLength));
    }

    /** All of the leaf, in the order in which it lies. */
    public List<SegmentRef> segments() {
        int count = fences().count();
        List<SegmentRef> segments = new ArrayList<>(count + 1);
        for (int i = 0; i < count; i++) {
            segments.add(base(i));
        }
        if (hasRuns()) {
            segments.add(runs());
        }
        return segments;
    }

    boolean isPossible() {
        if (ref.end - ref.start < FILTERS
                || !Run.isPossible(ref.bytes, fencesAt(), ref.end)
                || fences().count() > MAX_SEGMENTS
                || fences().problem() != null) {
            return false;
        }
        int end = 0;
        for (int i = 0; i < fences().count(); i++) {
            if (fences().valueEnd(i) - fences().valueAt(i) != SEGMENT_BYTES || base(i).length() <= 0) {
                return false;
            }
            end += base(i).length();
        }
        return end == baseLength()
                && (hasRuns()
                        || (end == ref.length() && ref.checksum() == 0 && (appendsLeft() == 0 || !hasRunsFilter())));
    }

    private int runsFilterAt() {
        return ref.start + FILTERS + u16(BASE_FILTER_BYTES);
    }

    private int fencesAt() {
        return runsFilterAt() + u16(RUNS_FILTER_BYTES);
    }

    private int u16(int field) {
        return Bytes.getU16(ref.bytes, ref.start + field);
    }
}
