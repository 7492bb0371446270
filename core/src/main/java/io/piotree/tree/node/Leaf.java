package io.piotree.tree.node;

import io.piotree.cipher.Encryption;
import io.piotree.entry.Bytes;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Extent;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A leaf as its parent's entry describes it: the paper's LSMap, which is so versioned with the tree.
 *
 * <p>A leaf's extent holds a sorted base, cut into segments of about a block; the base's filter; and then one sorted
 * run for each flush that has reached it since it was last shrunk. So a flush visits few, large leaves, while a lookup
 * reads one small segment: the filters say whether its key can be in the runs or in the base, and the fences say where
 * in the base.
 *
 * <pre>
 * the fields of a {@link NodeRef}
 * u24 where the runs start, u32 checksum of the filter before them, u24 bytes that compression has saved
 * u8 how many more runs, and u8 how many more deletes, it may take before it is shrunk
 * u8 1 if the runs have an outside value
 * u8 length of the prefixes that the filter of the runs has for a {@link Sought}, or 0
 * u16 bytes of each of three filters, and then those: of the base if the extent has none, of the base's outside
 *     values, and of the runs
 * a {@link Run} from each base segment's fence to its u24 end and u32 checksum
 * </pre>
 *
 * Each run of a {@link Buffer} is laid out as a leaf that has only a base, and has its filter in the entry.
 */
public record Leaf(NodeRef ref) {
    public static final int MAX_SEGMENTS = 59;
    public static final int MAX_PREFIX = 255;

    private static final int BASE_LENGTH = NodeRef.BYTES;
    private static final int FILTER_CHECKSUM = BASE_LENGTH + 3;
    private static final int SAVED = FILTER_CHECKSUM + 4;
    private static final int APPENDS_LEFT = SAVED + 3;
    private static final int DELETES_LEFT = APPENDS_LEFT + 1;
    private static final int VALUES_IN_RUNS = DELETES_LEFT + 1;
    private static final int PREFIX_LENGTH = VALUES_IN_RUNS + 1;
    private static final int INLINE_FILTER_BYTES = PREFIX_LENGTH + 1;
    private static final int VALUES_FILTER_BYTES = INLINE_FILTER_BYTES + 2;
    private static final int RUNS_FILTER_BYTES = VALUES_FILTER_BYTES + 2;
    private static final int FILTERS = RUNS_FILTER_BYTES + 2;

    private static final int SEGMENT_CHECKSUM = 3;
    private static final int SEGMENT_BYTES = 7;

    /** The entry for a leaf that has only its base. The filter of values is empty if it has none. */
    public static NodeRef describe(
            Extent extent, Base base, byte[] inlineFilter, byte[] valuesFilter, int appends, int deletes) {
        EntryList segments = new EntryList();
        base.pieces().forEach(piece -> addSegment(segments, piece.fence(), piece.end(), piece.checksum()));
        byte[] entry = entryOf(base.length(), segments, inlineFilter, valuesFilter, Keys.LEAST);
        Bytes.putInt(entry, FILTER_CHECKSUM, Stored.checksum(base.filter()));
        Bytes.putU24(entry, SAVED, base.saved());
        entry[APPENDS_LEFT] = (byte) appends;
        entry[DELETES_LEFT] = (byte) deletes;
        return NodeRef.encode(entry, extent, valuesFilter.length > 0 ? NodeRef.VALUES : 0, base.length(), 0);
    }

    /** The entry for a buffer's run, whose filter has prefixes of this length. */
    public static NodeRef describeRun(Extent extent, Base base, byte[] filter, int prefixLength, byte[] valuesFilter) {
        NodeRef run = describe(extent, base, filter, valuesFilter, 0, 0);
        run.bytes[run.start + PREFIX_LENGTH] = (byte) prefixLength;
        return run;
    }

    static void addSegment(EntryList segments, byte[] fence, int end, int checksum) {
        byte[] value = new byte[SEGMENT_BYTES];
        Bytes.putU24(value, 0, end);
        Bytes.putInt(value, SEGMENT_CHECKSUM, checksum);
        segments.add(Kind.PUT, fence, value);
    }

    /** All but the fields of a {@link NodeRef}, for a leaf that takes no runs. */
    static byte[] entryOf(int baseLength, EntryList segments, byte[] inline, byte[] values, byte[] runs) {
        byte[] fences = Run.encode(segments, 0, segments.size(), 0, 0);
        byte[] entry = new byte[FILTERS + inline.length + values.length + runs.length + fences.length];
        Bytes.putU24(entry, BASE_LENGTH, baseLength);
        Bytes.putU16(entry, INLINE_FILTER_BYTES, inline.length);
        Bytes.putU16(entry, VALUES_FILTER_BYTES, values.length);
        Bytes.putU16(entry, RUNS_FILTER_BYTES, runs.length);
        ByteBuffer.wrap(entry)
                .position(FILTERS)
                .put(inline)
                .put(values)
                .put(runs)
                .put(fences);
        return entry;
    }

    /** The entry once a filter is ready for its runs, of which it has none yet. */
    public Leaf withRunsFilter(int expectedItems, int prefixLength) {
        byte[] filter = Filter.forKeys(expectedItems, Filter.FOR_RUNS);
        byte[] entry = new byte[ref.end - ref.start + filter.length];
        ByteBuffer.wrap(entry)
                .put(ref.bytes, ref.start, runsFilterAt() - ref.start)
                .put(filter)
                .put(ref.bytes, runsFilterAt(), ref.end - runsFilterAt());
        entry[PREFIX_LENGTH] = (byte) prefixLength;
        Bytes.putU16(entry, RUNS_FILTER_BYTES, filter.length);
        return new Leaf(NodeRef.encode(entry, ref.extent(), ref.flags(), ref.length(), ref.checksum())
                .withLifetime(ref.lifetime()));
    }

    /** The entry once this run, which ends at {@code length}, is appended. It must have a filter for its runs. */
    public NodeRef withRun(EntryList entries, int from, int to, byte[] run, int length) {
        int filterAt = runsFilterAt() - ref.start;
        byte[] entry = Arrays.copyOfRange(ref.bytes, ref.start, ref.end);
        entry[APPENDS_LEFT] = (byte) (appendsLeft() - 1);
        entry[DELETES_LEFT] = (byte) (deletesLeft() - entries.count(Kind.DELETE, from, to));
        boolean values = entries.count(Kind.PUT_OUTSIDE, from, to) > 0;
        entry[VALUES_IN_RUNS] = (byte) (values || hasValuesInRuns() ? 1 : 0);
        Filter.addAll(entry, filterAt, u16(RUNS_FILTER_BYTES), entries, from, to);
        Filter.addPrefixes(entry, filterAt, u16(RUNS_FILTER_BYTES), entries, from, to, prefixLength());
        int flags = ref.flags() | (values ? NodeRef.VALUES : 0);
        boolean isSmall = length - baseLength() < baseLength() / Lifetime.LEAST_PART;
        return NodeRef.encode(entry, ref.extent(), flags, length, Run.chain(ref.checksum(), run, 0, run.length))
                .withLifetime(Lifetime.of(ref.lifetime(), Lifetime.ofRun(entries, from, to, isSmall)));
    }

    /** With its filter. */
    public int baseLength() {
        return Bytes.getU24(ref.bytes, ref.start + BASE_LENGTH);
    }

    /** How long it would be if nothing were compressed. */
    public int inflatedLength() {
        return ref.length() + Bytes.getU24(ref.bytes, ref.start + SAVED);
    }

    /** About how many keys its base has. */
    public int keys(Encryption encryption) {
        return Filter.keysOf(
                Math.max(u16(INLINE_FILTER_BYTES), baseLength() - endOfSegments() - encryption.overhead()));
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

    public boolean mayHoldOutsideValue(long hash) {
        int length = u16(VALUES_FILTER_BYTES);
        return (length > 0 && Filter.mayHold(ref.bytes, valuesFilterAt(), length, hash))
                || (hasValuesInRuns() && runsMayHold(hash));
    }

    /** Whether any of these entries may replace or delete an outside value of its own. */
    public boolean mayLoseValueTo(EntryList entries, int from, int to) {
        for (int i = from; ref.has(NodeRef.VALUES) && i < to; i++) {
            if (mayHoldOutsideValue(Keys.hash(entries.array(), entries.offset(i), entries.keyLength(i)))) {
                return true;
            }
        }
        return false;
    }

    /** The base's filter if it is in the entry, and otherwise one of no bytes. */
    public byte[] inlineFilter() {
        return Arrays.copyOfRange(ref.bytes, ref.start + FILTERS, valuesFilterAt());
    }

    public boolean inlineFilterMayHold(long hash) {
        return Filter.mayHold(ref.bytes, ref.start + FILTERS, u16(INLINE_FILTER_BYTES), hash);
    }

    /** For a buffer's run. */
    public boolean inlineFilterMayHold(Sought sought) {
        return inlineFilterMayHold(ByteBuffer.wrap(ref.bytes).order(ByteOrder.LITTLE_ENDIAN), ref.start, sought);
    }

    /** The same, for an entry that starts at this offset. */
    static boolean inlineFilterMayHold(ByteBuffer bytes, int at, Sought sought) {
        return sought.passes(
                bytes, at + FILTERS, bytes.getChar(at + INLINE_FILTER_BYTES), bytes.get(at + PREFIX_LENGTH) & 0xff);
    }

    public int prefixLength() {
        return ref.bytes[ref.start + PREFIX_LENGTH] & 0xff;
    }

    public byte[] runsFilter() {
        return Arrays.copyOfRange(ref.bytes, runsFilterAt(), fencesAt());
    }

    public boolean runsMayHold(long hash) {
        return hasRuns() && Filter.mayHold(ref.bytes, runsFilterAt(), u16(RUNS_FILTER_BYTES), hash);
    }

    public boolean runsMayHold(Sought sought) {
        return hasRuns()
                && sought.passes(ByteBuffer.wrap(ref.bytes), runsFilterAt(), u16(RUNS_FILTER_BYTES), prefixLength());
    }

    /** The base's filter, or null if the extent has none. */
    public @Nullable SegmentRef filter() {
        int offset = endOfSegments();
        return offset == baseLength()
                ? null
                : new SegmentRef(ref.block(), SegmentRef.FILTER, offset, baseLength() - offset, filterChecksum());
    }

    int filterChecksum() {
        return Bytes.getInt(ref.bytes, ref.start + FILTER_CHECKSUM);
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
        int offset = index == 0 ? 0 : Bytes.getU24(ref.bytes, fences.valueAt(index - 1));
        int at = fences.valueAt(index);
        int length = Bytes.getU24(ref.bytes, at) - offset;
        return new SegmentRef(ref.block(), index, offset, length, Bytes.getInt(ref.bytes, at + SEGMENT_CHECKSUM));
    }

    public SegmentRef baseFor(byte[] key) {
        return base(fences().floor(key, 0, key.length));
    }

    /** All that holds entries, in the order in which it lies. */
    public List<SegmentRef> segments() {
        return parts(false);
    }

    /** The same, with the filter in its place. */
    public List<SegmentRef> segmentsAndFilter() {
        return parts(true);
    }

    private List<SegmentRef> parts(boolean withFilter) {
        int count = fences().count();
        List<SegmentRef> parts = new ArrayList<>(count + 2);
        for (int i = 0; i < count; i++) {
            parts.add(base(i));
        }
        SegmentRef filter = withFilter ? filter() : null;
        if (filter != null) {
            parts.add(filter);
        }
        if (hasRuns()) {
            parts.add(runs());
        }
        return parts;
    }

    boolean isPossible() {
        if (ref.end - ref.start < FILTERS
                || !Run.isPossible(ref.bytes, fencesAt(), ref.end)
                || fences().count() > MAX_SEGMENTS
                || fences().problem() != null) {
            return false;
        }
        for (int i = 0; i < fences().count(); i++) {
            if (fences().valueEnd(i) - fences().valueAt(i) != SEGMENT_BYTES || base(i).length() <= 0) {
                return false;
            }
        }
        boolean hasValues = u16(VALUES_FILTER_BYTES) > 0 || hasValuesInRuns();
        // An append adds to the runs' filter where it lies.
        boolean takesKeys = hasRuns()
                ? u16(RUNS_FILTER_BYTES) > Filter.FOR_RUNS && ref.bytes[runsFilterAt()] == Filter.FOR_RUNS
                : u16(RUNS_FILTER_BYTES) == 0;
        return endOfSegments() <= baseLength()
                && (ref.flags() & ~NodeRef.FORMAT_1) == (hasValues ? NodeRef.VALUES : 0)
                && (appendsLeft() == 0 || takesKeys)
                && (hasRuns() || (baseLength() == ref.length() && ref.checksum() == 0));
    }

    private boolean hasValuesInRuns() {
        return ref.bytes[ref.start + VALUES_IN_RUNS] != 0;
    }

    private int endOfSegments() {
        Run fences = fences();
        return Bytes.getU24(ref.bytes, fences.valueAt(fences.count() - 1));
    }

    private int valuesFilterAt() {
        return ref.start + FILTERS + u16(INLINE_FILTER_BYTES);
    }

    private int runsFilterAt() {
        return valuesFilterAt() + u16(VALUES_FILTER_BYTES);
    }

    int fencesAt() {
        return runsFilterAt() + u16(RUNS_FILTER_BYTES);
    }

    private int u16(int field) {
        return Bytes.getU16(ref.bytes, ref.start + field);
    }
}
