package io.piotree.tree.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.piotree.cipher.Encryption;
import io.piotree.compress.Compressor;
import io.piotree.entry.Bounds;
import io.piotree.entry.Bytes;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.entry.Tag;
import io.piotree.fuzz.FuzzTarget;
import io.piotree.io.DamagedFileException;
import io.piotree.io.Disk;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Encoder;
import io.piotree.recovery.Operation.Kind;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.BufferPool;
import io.piotree.storage.Counters;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataHeader;
import io.piotree.storage.DataReader;
import io.piotree.storage.Extent;
import io.piotree.storage.IoUnit;
import io.piotree.tree.check.TreeVerifier;
import io.piotree.tree.search.BufferCosts;
import io.piotree.tree.search.MultiPathSearch;
import io.piotree.tree.search.ParallelRangeSearch;
import io.piotree.tree.search.ScanContext;
import io.piotree.tree.search.ScanHistory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Leaves, their entries and the internal node over them, as if every checksum held. A verify must refuse them, or else
 * lookups and scans must agree on what they hold.
 */
class NodeFuzzTest extends FuzzTarget {
    private static final int BLOCK = 4096;
    private static final int MAX_LEAVES = 3;
    private static final String FILE = "data";

    private final SimulatedDisk disk = new SimulatedDisk();
    private final DataReader reader;

    NodeFuzzTest() throws IOException {
        super(DamagedFileException.class);
        disk.create(FILE, (2 + MAX_LEAVES) * BLOCK);
        reader = DataReader.forCallers(new DataFile(
                disk.open(FILE, Disk.Access.DIRECT),
                new DataHeader(BLOCK, 1, null, false),
                Encryption.NONE,
                new BufferPool(0, BLOCK),
                4,
                IoUnit.USUAL_BYTES,
                new Counters()));
    }

    @Override
    protected List<byte[]> seeds() {
        return List.of(twoLeaves(Kind.PUT, 50, true));
    }

    @Override
    protected Map<String, byte[]> forbidden() {
        return Map.of(
                "a leaf's base holds a delete",
                twoLeaves(Kind.DELETE, 50, true),
                "its entry denies when a key expires",
                twoLeaves(Kind.TAGGED, 50, true),
                "a key lies outside its leaf's range",
                twoLeaves(Kind.PUT, 20, true),
                "a filter denies a key that its leaf's base holds",
                twoLeaves(Kind.PUT, 50, false));
    }

    /** Each has a base of twelve keys, and two runs. The first starts at key 10. */
    private static byte[] twoLeaves(Kind inBase, int startOfSecond, boolean trueFilters) {
        Encoder out = new Encoder(0).number(2);
        for (int first : new int[] {10, startOfSecond}) {
            EntryList entries = entries(inBase, first, 12);
            byte[] filter = Filter.of(entries, 0, trueFilters ? entries.size() : 1);
            Base base = new Base(
                    entries, 0, entries.size(), 64, new Compressor(false, work -> {}), Encryption.NONE, filter);
            NodeRef ref = Leaf.describe(new Extent(1, 1), base, Keys.LEAST, Keys.LEAST, 5, 5);
            byte[] bytes = base.toArray(base.length());
            for (Kind kind : List.of(Kind.PUT, Kind.DELETE)) {
                EntryList added = entries(kind, first + 3 * kind.code(), 2);
                int start = bytes.length - base.length();
                byte[] run = Run.encode(added, 0, added.size(), start, start);
                bytes = Arrays.copyOf(bytes, bytes.length + run.length);
                System.arraycopy(run, 0, bytes, bytes.length - run.length, run.length);
                Leaf leaf = new Leaf(ref);
                ref = (leaf.hasRuns() ? leaf : leaf.withRunsFilter(8, 2))
                        .withRun(added, 0, added.size(), run, bytes.length);
            }
            out.bytes(entries.key(0)).bytes(ref.encoded()).bytes(bytes);
        }
        return out.number(1).number(0).number(0).toArray();
    }

    @Override
    protected void decode(byte[] input) throws IOException {
        Decoder in = new Decoder(input, input.length, reader.data().path(), 0);
        EntryList children = new EntryList();
        for (int leaf = 0, leaves = Math.max(1, in.number(MAX_LEAVES)); leaf < leaves; leaf++) {
            byte[] fence = in.bytes();
            if (leaf > 0 && Arrays.compareUnsigned(children.key(leaf - 1), fence) >= 0) {
                throw in.damage("the encoder needs ascending fences; the changes below can disorder them");
            }
            children.add(Kind.PUT, fence, place(in.bytes(), Arrays.copyOf(in.bytes(), BLOCK), 2 + leaf));
        }
        byte[] node = Run.encode(children, 0, children.size(), 0, 0);
        for (int changes = in.count(); changes > 0; changes--) {
            int at = in.number(node.length - 1);
            node[at] = (byte) (node[at] ^ in.number(255));
        }
        if (node.length > BLOCK) {
            throw in.damage("the node does not fit");
        }
        disk.overwrite(FILE, BLOCK, node);
        int checksum = checksumOf(node);
        Root root = new Root(NodeRef.encode(new byte[NodeRef.BYTES], new Extent(1, 1), 0, node.length, checksum), 1);

        new TreeVerifier(reader).verify(root);
        assertThatCode(() -> checkReads(root)).as("reading what was verified").doesNotThrowAnyException();
    }

    private void checkReads(Root root) throws IOException {
        NodeReader nodes = new NodeReader(reader, NodeCache.none());
        List<byte[]> ascending = scan(nodes, root, false);
        List<byte[]> descending = scan(nodes, root, true);
        Collections.reverse(descending);
        assertThat(ascending).isSortedAccordingTo(Arrays::compareUnsigned).containsExactlyElementsOf(descending);
    }

    private static List<byte[]> scan(NodeReader nodes, Root root, boolean descending) throws IOException {
        List<byte[]> keys = new ArrayList<>();
        Bounds all = new Bounds(Keys.LEAST, null, descending);
        EntryCursor range =
                ParallelRangeSearch.open(new ScanContext(nodes), root, all, new ScanHistory(), BufferCosts.IGNORED);
        for (Entry entry = range.next(); entry != null; entry = range.next()) {
            Entry found = new Entry();
            assertThat(MultiPathSearch.find(nodes, root, BufferCosts.IGNORED, entry.key(), found))
                    .isTrue();
            assertThat(found.value()).isEqualTo(entry.value());
            keys.add(entry.key());
        }
        range.close();
        return keys;
    }

    /** Writes a leaf to its block, and returns its entry with the place and the checksums made true. */
    private byte[] place(byte[] entry, byte[] bytes, int block) {
        disk.overwrite(FILE, (long) block * BLOCK, bytes);
        NodeRef ref = new NodeRef(entry);
        if (!ref.isPossible(0, BLOCK) || ref.length() > BLOCK) {
            return entry;
        }
        Leaf leaf = new Leaf(NodeRef.encode(entry, new Extent(block, 1), ref.flags(), ref.length(), ref.checksum()));
        for (SegmentRef segment : leaf.segments()) {
            int checksum = checksumOf(Arrays.copyOfRange(bytes, segment.offset(), segment.offset() + segment.length()));
            if (segment.index() == SegmentRef.APPENDED) {
                NodeRef.encode(entry, ref.extent(), ref.flags(), ref.length(), checksum);
            } else {
                Bytes.putInt(entry, leaf.fences().valueEnd(segment.index()) - Integer.BYTES, checksum);
            }
        }
        return entry;
    }

    private static int checksumOf(byte[] segment) {
        if (!Run.isPossible(segment, 0, segment.length)) {
            return 0;
        }
        Run last = new Run(segment, 0, segment.length);
        return last.chain(checksumOf(Arrays.copyOf(segment, last.previousEnd())));
    }

    private static EntryList entries(Kind kind, int first, int count) {
        EntryList entries = new EntryList();
        for (int i = first; i < first + count; i++) {
            entries.add(
                    kind,
                    new byte[] {1, (byte) i},
                    kind == Kind.TAGGED
                            ? Tag.after(new byte[2], Tag.Holds.VALUE, 9)
                            : new byte[kind == Kind.PUT ? 6 : 0]);
        }
        return entries;
    }
}
