package io.piotree.engine.backup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.piotree.engine.version.TreeState;
import io.piotree.entry.Bounds;
import io.piotree.entry.Bytes;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.Keys;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.Stamp;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/**
 * A digest of all that a scan of a range would read, as the parents describe it. It reads only internal nodes and
 * buffers' lists. If two are the same, so are the range's entries, but for those that have expired in between.
 */
final class Fingerprint {
    static final int BYTES = 32;

    /** For a range that has to be read. It matches nothing. */
    private static final byte[] UNKNOWN = {};

    // What each part of the digest is.
    private static final byte MERGER = 0;
    private static final byte LEAF = 1;
    private static final byte RUN = 2;
    private static final byte GAP = 3;
    private static final byte KEY = 4;
    /** Plus the entry's kind. */
    private static final byte VALUE = 5;

    private final NodeReader nodes;
    private final long lsn;
    private final MessageDigest digest;
    private final byte[] head = new byte[1 + Integer.BYTES];

    /** For the trees of the version that has this LSN. */
    Fingerprint(NodeReader nodes, long lsn) {
        this.nodes = nodes;
        this.lsn = lsn;
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every Java platform has SHA-256", e);
        }
    }

    static boolean match(byte[] one, byte[] other) {
        return one.length > 0 && Arrays.equals(one, other);
    }

    byte[] of(TreeState tree, Bounds keys) throws IOException {
        digest.reset();
        add(MERGER, tree.rules().merging().name().getBytes(US_ASCII));
        // Whether a loss is in the way is for a scan to say.
        boolean isKnown = tree.losses().stream().noneMatch(loss -> loss.keys().overlaps(keys.low(), keys.high()))
                && addQueued(tree.queue().cursor(keys, lsn))
                && addStored(tree, keys);
        return isKnown ? digest.digest() : UNKNOWN;
    }

    /** Returns false at a reference to a value: another value may since have had its place, length and checksum. */
    private boolean addQueued(EntryCursor queued) throws IOException {
        for (Entry entry = queued.next(); entry != null; entry = queued.next()) {
            add(KEY, entry.key());
            for (Entry each = entry; each != null; each = each.beneath()) {
                if (each.isOutside()) {
                    return false;
                }
                add(VALUE + each.kind().code(), each.valueToRead());
            }
        }
        return true;
    }

    /** Adds what lies in the gaps between the queued range deletes. Returns false at a leaf that has no stamp. */
    private boolean addStored(TreeState tree, Bounds keys) throws IOException {
        Root root = tree.root();
        Bounds gap = tree.ranges().firstGap(keys);
        while (root != null && gap != null) {
            byte[] high = gap.high();
            add(GAP, gap.low());
            add(GAP, high == null ? Keys.LEAST : high);
            if (!addNode(root.ref(), root.level(), gap)) {
                return false;
            }
            Bounds rest = keys.after(gap);
            gap = rest == null ? null : tree.ranges().firstGap(rest);
        }
        return true;
    }

    private boolean addNode(NodeRef ref, int level, Bounds keys) throws IOException {
        if (level == 0) {
            return addEntry(LEAF, ref);
        }
        boolean isStamped = true;
        for (Leaf run : nodes.bufferOf(ref).runs()) {
            isStamped &= addEntry(RUN, run.ref());
        }
        InternalNode node = new InternalNode(nodes.read(ref.segment()));
        int first = node.fences().floor(keys.low(), 0, keys.low().length);
        byte[] high = keys.high();
        int end = high == null ? node.size() : node.fences().ceilingFrom(first + 1, high);
        for (int i = first; isStamped && i < end; i++) {
            isStamped = addNode(node.child(i), level - 1, keys);
        }
        return isStamped;
    }

    private boolean addEntry(byte what, NodeRef leaf) {
        add(what, leaf.encoded());
        return Stamp.isOn(leaf);
    }

    private void add(int what, byte[] bytes) {
        head[0] = (byte) what;
        Bytes.putInt(head, 1, bytes.length);
        digest.update(head);
        digest.update(bytes);
    }
}
