package io.piotree.baselines.flash.chip;

import java.util.Objects;

/**
 * A chip's geometry, and its rule for partial programming.
 *
 * @param blocks 1 to 65,536
 * @param pagesPerBlock 1 to 1,024
 * @param pageBytes a power of two from 64 to 16,384
 */
public record ChipSpec(int blocks, int pagesPerBlock, int pageBytes, Programming programming) {
    public static final int SECTORS_PER_PAGE = 4;

    public ChipSpec {
        if (blocks < 1 || blocks > 65_536) {
            throw new IllegalArgumentException("blocks must be from 1 to 65536, not " + blocks);
        }
        if (pagesPerBlock < 1 || pagesPerBlock > 1024) {
            throw new IllegalArgumentException("pagesPerBlock must be from 1 to 1024, not " + pagesPerBlock);
        }
        if (pageBytes < 64 || pageBytes > 16_384 || Integer.bitCount(pageBytes) != 1) {
            throw new IllegalArgumentException("pageBytes must be a power of two from 64 to 16384, not " + pageBytes);
        }
        Objects.requireNonNull(programming, "programming");
    }

    /** Pages of 2 KiB in blocks of 128 KiB. */
    public static ChipSpec of(int blocks, Programming programming) {
        return new ChipSpec(blocks, 64, 2048, programming);
    }
}
