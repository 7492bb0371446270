package io.piotree.tree.update;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.Shape;
import io.piotree.tree.node.Splits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds a tree from the bottom up out of ascending entries, with full nodes and about one node a level in memory. */
public final class TreeLoader {
    private final NodeWriter writer;
    private final List<Level> levels = new ArrayList<>();

    private byte @Nullable [] firstKey;
    private byte[] lastKey = Keys.LEAST;

    public TreeLoader(NodeWriter writer) {
        this.writer = writer;
    }

    /** The key must be above the last, and nothing may lie beneath the entry. A delete stays in its leaf. */
    public void add(Entry entry) throws IOException {
        Level leaves = level(0);
        if (entry.kind() == Kind.DELETE) {
            leaves.entries.addLastingDelete(entry.key());
        } else {
            writer.copy(entry, leaves.entries);
            if (entry.valueLength() > Operation.MAX_INLINE_VALUE) {
                // Its caller may take long to bring the next, and a write in flight holds a buffer.
                writer.finish();
            }
        }
        leaves.writeIfFull();
    }

    /** From the first key to the last, of a tree that has been finished and has a root. */
    public Bounds keys() {
        return new Bounds(requireNonNull(firstKey), Keys.after(lastKey), false);
    }

    /** Writes what is left, and returns the root, or null if nothing was added. */
    public @Nullable Root finish() throws IOException {
        Root root = null;
        for (int i = 0; i < levels.size(); i++) {
            Level level = levels.get(i);
            if (i > 0 && i == levels.size() - 1 && level.entries.size() == 1) {
                root = new Root(new NodeRef(level.entries.value(0)), i - 1);
            } else {
                level.write(true);
            }
        }
        writer.finish();
        return root;
    }

    private Level level(int index) {
        if (index == levels.size()) {
            levels.add(new Level(index));
        }
        return levels.get(index);
    }

    /** The entries of one level that are not yet in a node. */
    private final class Level {
        /** Several nodes are cut at a time, since the entries after the last cut have to be copied. */
        private static final int NODES_AT_A_TIME = 4;

        private final int index;
        private final int size;
        private EntryList entries = new EntryList();
        private byte[] fence = Keys.LEAST;
        /** The bytes at which they are next cut. */
        private int due;

        Level(int index) {
            this.index = index;
            this.size = writer.fullSize(index);
            this.due = NODES_AT_A_TIME * size;
        }

        void add(Kind kind, byte[] key, byte[] value) throws IOException {
            entries.add(kind, key, value);
            writeIfFull();
        }

        void writeIfFull() throws IOException {
            if (entries.size() % 8 == 0 && entries.offset(entries.size()) + entries.size() > due) {
                write(false);
            }
        }

        void write(boolean all) throws IOException {
            if (index == 0) {
                firstKey = firstKey == null ? entries.key(0) : firstKey;
                lastKey = entries.key(entries.size() - 1);
            }
            List<Integer> ends = index == 0
                    ? Splits.full(entries, writer.leaves().inflated(size, entries), 1)
                    : Splits.full(entries, size, Shape.MIN_FANOUT);
            List<Integer> taken = all ? ends : ends.subList(0, ends.size() - 1);
            Iterator<Child> leaves = index == 0
                    ? writer.leaves()
                            .write(entries, fence, taken, to -> false, false)
                            .iterator()
                    : null;
            int from = 0;
            for (int to : taken) {
                NodeRef ref = leaves != null ? leaves.next().ref() : writer.writeParent(entries, from, to);
                level(index + 1).add(Kind.PUT, fence, ref.encoded());
                if (to < entries.size()) {
                    fence = index == 0 ? entries.fenceBefore(to) : entries.key(to);
                }
                from = to;
            }
            entries = entries.from(from);
            due = NODES_AT_A_TIME * Math.max(size, entries.offset(entries.size()));
        }
    }
}
