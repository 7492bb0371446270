package io.piotree.tree.node;

import io.piotree.entry.Bytes;
import io.piotree.entry.EntryList;
import io.piotree.recovery.Operation.Kind;
import java.util.List;

/**
 * The OPQ's second level: entries that are on the disk, but have yet to reach the leaves of one parent. Each flush that
 * would bring those leaves too little adds one run, in an extent of its own. This is the list of them. It is laid out
 * as an internal node is, with the runs for its children, newest first. The key of each is:
 *
 * <pre>
 * u8 how many more runs could follow it, u32 bytes of its entries, u32 how many of those are deletes
 * </pre>
 *
 * Immutable.
 */
public final class Buffer {
    /** Each adds a filter to a lookup, and a read to a scan. */
    public static final int MAX_RUNS = 32;

    public static final Buffer EMPTY = new Buffer(List.of());

    private static final int BYTES = 1;
    private static final int DELETES = 5;
    private static final int KEY_BYTES = 9;

    private final List<Child> runs;

    private Buffer(List<Child> runs) {
        this.runs = runs;
    }

    public Buffer(Segment list) {
        this(childrenOf(new InternalNode(list)));
    }

    private static List<Child> childrenOf(InternalNode list) {
        return list.children(list.fences().key(0));
    }

    public int size() {
        return runs.size();
    }

    /** Newest first. */
    public List<Leaf> runs() {
        return runs.stream().map(run -> new Leaf(run.ref())).toList();
    }

    /** Likewise. */
    public List<Leaf> runsThatMayHold(Sought sought) {
        return runs().stream().filter(run -> run.inlineFilterMayHold(sought)).toList();
    }

    /** What its keys and values come to. */
    public long bytes() {
        return sumOf(BYTES);
    }

    public long deletes() {
        return sumOf(DELETES);
    }

    /** The list once a run of these entries has been added. */
    public EntryList with(NodeRef run, EntryList entries, int from, int to) {
        byte[] key = new byte[KEY_BYTES];
        key[0] = (byte) (MAX_RUNS - 1 - size());
        Bytes.putInt(key, BYTES, entries.offset(to) - entries.offset(from));
        Bytes.putInt(key, DELETES, entries.count(Kind.DELETE, from, to));
        EntryList list = new EntryList();
        list.add(Kind.PUT, key, run.encoded());
        runs.forEach(older -> list.add(Kind.PUT, older.fence(), older.ref().encoded()));
        return list;
    }

    /** Whether it could have been made so. Nothing else here checks. */
    public boolean isPossible(int blockSize) {
        for (int i = 0; i < size(); i++) {
            byte[] key = runs.get(i).fence();
            NodeRef run = runs.get(i).ref();
            if (key.length != KEY_BYTES
                    || (key[0] & 0xff) != MAX_RUNS - size() + i
                    || !run.isPossible(0, blockSize)
                    || new Leaf(run).hasRuns()) {
                return false;
            }
        }
        return true;
    }

    private long sumOf(int field) {
        return runs.stream().mapToLong(run -> Bytes.getInt(run.fence(), field)).sum();
    }
}
