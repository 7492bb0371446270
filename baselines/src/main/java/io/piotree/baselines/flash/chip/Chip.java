package io.piotree.baselines.flash.chip;

import java.util.Arrays;
import java.util.Objects;

/**
 * A NAND chip in the Java heap, for one thread at a time. It starts erased, and erased bytes read as 0xFF.
 *
 * <p>The pages of a block are first programmed in ascending order. One may be skipped, and is then lost until the
 * block is erased. {@link Programming} says whether a page can be programmed again. An address outside the chip gets
 * an {@link IndexOutOfBoundsException}.
 */
public final class Chip {
    public static final byte ERASED = (byte) 0xFF;

    private final ChipSpec spec;
    private final Block[] blocks;
    private long reads;
    private long programs;
    private long erases;

    private static final class Block {
        /** Allocated at the first program. Only the pages with programs hold meaningful bytes. */
        byte[] bytes = {};

        final int[] programs;
        int nextPage;
        int wear;

        Block(int pages) {
            programs = new int[pages];
        }
    }

    public Chip(ChipSpec spec) {
        this.spec = spec;
        blocks = new Block[spec.blocks()];
        Arrays.setAll(blocks, unused -> new Block(spec.pagesPerBlock()));
    }

    public ChipSpec spec() {
        return spec;
    }

    /** Copies a whole page to {@code into}, from index {@code at} on. */
    public void read(int block, int page, byte[] into, int at) {
        Block source = block(block, page);
        Objects.checkFromIndexSize(at, spec.pageBytes(), into.length);
        if (source.programs[page] == 0) {
            Arrays.fill(into, at, at + spec.pageBytes(), ERASED);
        } else {
            System.arraycopy(source.bytes, page * spec.pageBytes(), into, at, spec.pageBytes());
        }
        reads++;
    }

    /**
     * Programs {@code length} bytes of a page, starting at its {@code offset}, with {@code from[at]} and those after.
     *
     * @throws RuleViolationException if the chip's rules forbid it
     */
    public void program(int block, int page, int offset, byte[] from, int at, int length) {
        Block target = block(block, page);
        Objects.checkFromIndexSize(offset, length, spec.pageBytes());
        Objects.checkFromIndexSize(at, length, from.length);
        int start = page * spec.pageBytes();
        if (target.programs[page] > 0) {
            requireReprogrammable(block, page);
            for (int i = 0; i < length; i++) {
                if ((from[at + i] & ~target.bytes[start + offset + i]) != 0) {
                    throw new RuleViolationException(
                            block, page, "needs an erase to turn a 0 into a 1 in byte " + (offset + i));
                }
            }
        } else {
            if (page < target.nextPage) {
                throw outOfOrder(block, page);
            }
            if (target.bytes.length == 0) {
                target.bytes = new byte[spec.pagesPerBlock() * spec.pageBytes()];
            }
            if (length < spec.pageBytes()) {
                Arrays.fill(target.bytes, start, start + spec.pageBytes(), ERASED);
            }
            target.nextPage = page + 1;
        }
        System.arraycopy(from, at, target.bytes, start + offset, length);
        target.programs[page]++;
        programs++;
    }

    public void erase(int block) {
        Block target = block(block, 0);
        Arrays.fill(target.programs, 0);
        target.nextPage = 0;
        target.wear++;
        erases++;
    }

    /** The page after the highest that is programmed; 0 if the block is erased. */
    public int nextPage(int block) {
        return block(block, 0).nextPage;
    }

    /** How often the block has been erased. */
    public int wear(int block) {
        return block(block, 0).wear;
    }

    public ChipCounts counts() {
        return new ChipCounts(reads, programs, erases);
    }

    private void requireReprogrammable(int block, int page) {
        if (spec.programming() == Programming.ONCE) {
            throw new RuleViolationException(block, page, "must be erased before it is programmed again");
        }
        if (spec.programming() == Programming.SECTORS) {
            if (page + 1 < blocks[block].nextPage) {
                throw outOfOrder(block, page);
            }
            if (blocks[block].programs[page] == ChipSpec.SECTORS_PER_PAGE) {
                throw new RuleViolationException(
                        block, page, "has had its " + ChipSpec.SECTORS_PER_PAGE + " partial programs");
            }
        }
    }

    private RuleViolationException outOfOrder(int block, int page) {
        return new RuleViolationException(
                block, page, "is out of order: page " + (blocks[block].nextPage - 1) + " is already programmed");
    }

    private Block block(int block, int page) {
        if (block < 0 || block >= blocks.length || page < 0 || page >= spec.pagesPerBlock()) {
            throw new IndexOutOfBoundsException("there is no page " + page + " of block " + block + " in " + spec);
        }
        return blocks[block];
    }
}
