package io.piotree.baselines.flash;

import io.piotree.baselines.flash.chip.Programming;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Conventional internal nodes over {@link AppendLeaf}s, which stay where they are on the chip until they fill. */
final class AppendNodes extends SortedNodes {
    private final Layout layout;
    private final BiFunction<Layout, byte[], AppendLeaf> format;
    private final List<Integer> leaves = new ArrayList<>();

    AppendNodes(Blocks blocks, Layout layout, BiFunction<Layout, byte[], AppendLeaf> format) {
        super(new Images(
                new NodeMapped(blocks),
                layout.options.frames(),
                bytes -> bytes[0] == Image.APPEND_LEAF ? format.apply(layout, bytes) : new SortedNode(layout, bytes)));
        if (blocks.chip.spec().programming() != Programming.BITS) {
            throw new IllegalArgumentException(
                    "this index programs pages again, and needs a chip with Programming.BITS");
        }
        this.layout = layout;
        this.format = format;
    }

    @Override
    public int createRoot(SortedNode root) {
        return root.isLeaf() ? addLeaf(root) : super.createRoot(root);
    }

    @Override
    public SortedNode read(int id) {
        return images.get(id) instanceof AppendLeaf leaf ? leaf.toSorted() : super.read(id);
    }

    @Override
    public byte @Nullable [] search(int leaf, int key) {
        return leaf(leaf).get(key);
    }

    @Override
    public boolean put(int id, int key, byte[] payload) {
        if (!(images.get(id) instanceof AppendLeaf leaf)) {
            return super.put(id, key, payload);
        }
        if (leaf.isFull()) {
            SortedNode live = leaf.toSorted();
            // With less than a quarter free, a rewritten leaf would soon be rewritten again.
            if (4 * live.count() > 3 * layout.options.leafEntries()) {
                return false;
            }
            images.replace(id, encode(live));
        }
        leaf(id).put(key, payload);
        return true;
    }

    @Override
    public void remove(int leaf, int key) {
        leaf(leaf).remove(key);
    }

    @Override
    public Split split(int id) {
        if (!(images.get(id) instanceof AppendLeaf leaf)) {
            return super.split(id);
        }
        SortedNode left = leaf.toSorted();
        SortedNode right = left.splitOff(left.count() / 2);
        images.replace(id, encode(left));
        return new Split(right.key(0), addLeaf(right));
    }

    @Override
    public void cleanse() {
        for (int id : leaves) {
            if (!leaf(id).isClean()) {
                images.replace(id, encode(leaf(id).toSorted()));
            }
        }
    }

    private AppendLeaf leaf(int id) {
        return (AppendLeaf) images.get(id);
    }

    private int addLeaf(SortedNode entries) {
        int id = images.add(encode(entries));
        leaves.add(id);
        return id;
    }

    private AppendLeaf encode(SortedNode entries) {
        return format.apply(layout, layout.blank(Image.APPEND_LEAF)).fill(entries);
    }
}
