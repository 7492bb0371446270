package io.piotree.baselines.flash;

import io.piotree.baselines.flash.chip.Chip;
import io.piotree.baselines.flash.chip.Programming;
import java.util.Locale;

/** The indexes for raw flash. */
public enum FlashIndexKind {
    /** The d-IPL B+-tree. */
    D_IPL,

    /** A B+-tree with plain in-page logging. */
    IPL,

    /** A conventional B+-tree over the FAST translation layer. */
    FAST,

    /** A conventional B+-tree over the FMAX translation layer. */
    FMAX,

    /** The flash-friendly B-tree. It needs {@link Programming#BITS}. */
    FLASH_FRIENDLY,

    /** A B+-tree with Ross's leaves for erasable write-once memory. It needs {@link Programming#BITS}. */
    EWOM,

    /** A conventional B+-tree that writes each changed node to a fresh place. */
    SORTED,

    /** The lazy-adaptive tree. */
    LA_TREE;

    /** The name in tables and charts, such as {@code d-ipl}. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /**
     * Makes an empty index, which owns the chip from then on.
     *
     * @throws IllegalArgumentException if the chip is not erased, or does not suit this index with these options
     */
    public FlashIndex create(Chip chip, FlashOptions options) {
        int leafBytes = switch (this) {
            case FLASH_FRIENDLY -> FlashFriendlyLeaf.bytes(options);
            case EWOM -> EwomLeaf.bytes(options);
            default -> SortedNode.leafBytes(options);
        };
        Layout layout = new Layout(chip.spec(), options, leafBytes);
        Blocks blocks = new Blocks(chip, layout);
        Tree tree = switch (this) {
            case D_IPL -> new BTree(new DynamicIpl(blocks, layout), layout);
            case IPL -> new BTree(new PlainIpl(blocks, layout), layout);
            case FAST -> conventional(new Fast(blocks, options.logBlocks()), layout);
            case FMAX -> conventional(new Fmax(blocks, options.logBlocks()), layout);
            case FLASH_FRIENDLY -> new BTree(new AppendNodes(blocks, layout, FlashFriendlyLeaf::new), layout);
            case EWOM -> new BTree(new AppendNodes(blocks, layout, EwomLeaf::new), layout);
            case SORTED -> conventional(new NodeMapped(blocks), layout);
            case LA_TREE -> new LaTree(blocks, layout);
        };
        return new FlashIndex(tree, layout);
    }

    private static Tree conventional(Translation translation, Layout layout) {
        Images images = new Images(translation, layout.options.frames(), bytes -> new SortedNode(layout, bytes));
        return new BTree(new SortedNodes(images), layout);
    }
}
