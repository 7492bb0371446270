package io.piotree.tree.search;

import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation.Kind;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import java.io.IOException;

/** Finds the parents of leaves that have one of the flags that nodes inherit. It reads no other subtree. */
public final class Flagged {
    private final NodeReader nodes;
    private final int flag;
    private final byte[] from;
    private final int most;
    private final EntryList keys = new EntryList();

    private Flagged(NodeReader nodes, int flag, byte[] from, int most) {
        this.nodes = nodes;
        this.flag = flag;
        this.from = from;
        this.most = most;
    }

    /** For each of the first few from a key on, the least such key that belongs in it. A root that is a leaf counts. */
    public static EntryList parents(NodeReader nodes, Root root, int flag, byte[] from, int most) throws IOException {
        Flagged search = new Flagged(nodes, flag, from, most);
        search.visit(root.ref(), root.level(), from);
        return search.keys;
    }

    private void visit(NodeRef ref, int level, byte[] least) throws IOException {
        if (!ref.has(flag)) {
            return;
        } else if (level <= 1) {
            keys.add(Kind.PUT, least, Keys.LEAST);
            return;
        }
        InternalNode node = new InternalNode(nodes.read(ref.segment()));
        int first = node.fences().floor(from, 0, from.length);
        for (int i = first; i < node.size() && keys.size() < most; i++) {
            visit(node.child(i), level - 1, i == first ? least : node.fences().key(i));
        }
    }
}
