package io.piotree.baselines.flash.chip;

/** How often a chip lets a page be programmed between erases. No program ever turns a 0 into a 1. */
public enum Programming {
    /** Once. */
    ONCE,

    /** Up to {@link ChipSpec#SECTORS_PER_PAGE} times, until a later page of its block is programmed. */
    SECTORS,

    /** Any number of times, at any time. */
    BITS
}
