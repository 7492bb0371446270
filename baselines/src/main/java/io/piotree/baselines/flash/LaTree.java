package io.piotree.baselines.flash;

import io.piotree.baselines.flash.chip.ChipCounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The lazy-adaptive tree: a B+-tree with a buffer above its root and one at each node of every k-th level. An update
 * enters the top buffer. A buffer is emptied into those below, or at last into the leaves, when it is full or when
 * ADAPT finds that lookups have cost more than emptying would. Of two updates to a key, the higher is the newer.
 */
final class LaTree implements Tree {
    /** The level of the buffer above the root, and its id. Others count from the leaves, so growth moves none. */
    private static final int TOP = Integer.MAX_VALUE;

    private final Layout layout;
    private final Images images;
    private final NodeStore nodes;
    private final BTree tree;
    private final int maxUpdates;

    /** By the id of the subtree's root. */
    private final Map<Integer, SubtreeBuffer> buffers = new HashMap<>();

    LaTree(Blocks blocks, Layout layout) {
        this.layout = layout;
        // Emptying sorts a buffer in memory, and may set off another's. Half of the frames are given up for that.
        int frames = layout.options.frames();
        int maxSegments = Math.max(1, frames / 4);
        maxUpdates = (int) Math.min(Integer.MAX_VALUE, (long) maxSegments * BufferSegment.capacity(layout));
        images = new Images(
                new NodeMapped(blocks),
                Math.max(2, frames - 2 * maxSegments),
                bytes -> bytes[0] == Image.BUFFER ? new BufferSegment(layout, bytes) : new SortedNode(layout, bytes));
        nodes = new SortedNodes(images) {
            @Override
            public Split split(int id) {
                Split split = super.split(id);
                splitBuffer(id, split);
                return split;
            }
        };
        tree = new BTree(nodes, layout);
    }

    @Override
    public void insert(int key, byte[] value) {
        push(TOP, new BufferSegment.Update(key, value));
    }

    @Override
    public void delete(int key) {
        push(TOP, new BufferSegment.Update(key, null));
    }

    @Override
    public byte @Nullable [] search(int key) {
        BufferSegment.Update update = lookUp(key, key).get(key);
        return update == null ? tree.search(key) : update.value();
    }

    @Override
    public void range(int low, int high, Map<Integer, byte[]> into) {
        Map<Integer, BufferSegment.Update> updates = lookUp(low, high);
        tree.range(low, high, into);
        updates.forEach((key, update) -> into.compute(key, (unused, old) -> update.value()));
    }

    @Override
    public void cleanse() {
        for (int level = TOP; level > 0; level = below(level)) {
            for (int id : subtrees(level, Integer.MIN_VALUE, Integer.MAX_VALUE)) {
                empty(level, id);
            }
        }
    }

    @Override
    public void evictAll() {
        images.evictAll();
    }

    /** How many updates wait at each level that has buffers, from the top down. */
    List<Integer> waiting() {
        List<Integer> waiting = new ArrayList<>();
        for (int level = TOP; level > 0; level = below(level)) {
            waiting.add(subtrees(level, Integer.MIN_VALUE, Integer.MAX_VALUE).stream()
                    .mapToInt(id -> buffer(id).size())
                    .sum());
        }
        return waiting;
    }

    private void push(int level, BufferSegment.Update update) {
        byte[] value = update.value();
        if (level > 0) {
            int id = level == TOP ? TOP : tree.nodeAt(level, update.key());
            buffer(id).append(update);
            if (buffer(id).size() == maxUpdates) {
                empty(level, id);
            }
        } else if (value == null) {
            tree.delete(update.key());
        } else {
            tree.insert(update.key(), value);
        }
    }

    private void empty(int level, int id) {
        for (BufferSegment.Update update : buffer(id).drain()) {
            push(below(level), update);
        }
    }

    /** The newest waiting update of each key in a range. */
    private Map<Integer, BufferSegment.Update> lookUp(int low, int high) {
        Map<Integer, BufferSegment.Update> updates = new HashMap<>();
        for (int level = TOP; level > 0 && !(low == high && updates.containsKey(low)); level = below(level)) {
            for (int id : subtrees(level, low, high)) {
                if (adaptWouldEmpty(level, id)) {
                    empty(level, id);
                } else {
                    buffer(id).collect(low, high, updates);
                }
            }
        }
        return updates;
    }

    /**
     * Emptying reads the buffer, then reads and writes each node or buffer that it reaches. Segments count as read even
     * when cached, or a cached buffer would be scanned for ever.
     */
    private boolean adaptWouldEmpty(int level, int id) {
        SubtreeBuffer buffer = buffer(id);
        if (buffer.scanned() == 0) {
            return false;
        }
        int from = Math.min(level, tree.rootLevel());
        double targets = 1;
        if (from > 0) {
            int children = nodes.read(level == TOP ? tree.nodeAt(from, 0) : id).count();
            // Nodes that random inserts have filled are ln 2 full.
            targets = children * Math.pow(layout.options.fanout() * Math.log(2), from - below(level) - 1);
        }
        long reached = (long) Math.min(buffer.size(), targets);
        return new ChipCounts(buffer.scanned(), 0, 0).micros()
                > new ChipCounts(buffer.segments() + reached, reached, 0).micros();
    }

    private void splitBuffer(int id, NodeStore.Split split) {
        SubtreeBuffer left = buffers.get(id);
        if (left != null) {
            for (BufferSegment.Update update : left.drain()) {
                buffer(update.key() < split.key() ? id : split.right()).append(update);
            }
        }
    }

    /** The next level down that has buffers, or 0 for the leaves. The root makes do with the top buffer. */
    private int below(int level) {
        int k = layout.options.k();
        return Math.max(0, Math.min(level, tree.rootLevel()) - 1) / k * k;
    }

    private List<Integer> subtrees(int level, int low, int high) {
        return level == TOP ? List.of(TOP) : tree.nodesAt(level, low, high);
    }

    private SubtreeBuffer buffer(int id) {
        return buffers.computeIfAbsent(id, unused -> new SubtreeBuffer(images, layout));
    }
}
