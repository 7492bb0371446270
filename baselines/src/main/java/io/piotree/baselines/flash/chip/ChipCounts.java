package io.piotree.baselines.flash.chip;

/** Pages read, pages programmed in whole or in part, and blocks erased. */
public record ChipCounts(long reads, long programs, long erases) {
    // Round figures for single-level NAND. Neither paper gives any.
    private static final int READ_MICROS = 80;
    private static final int PROGRAM_MICROS = 200;
    private static final int ERASE_MICROS = 1500;

    /** The modelled time: 80 microseconds a read, 200 a program and 1,500 an erase, one at a time. */
    public long micros() {
        return reads * READ_MICROS + programs * PROGRAM_MICROS + erases * ERASE_MICROS;
    }

    public ChipCounts since(ChipCounts earlier) {
        return new ChipCounts(reads - earlier.reads, programs - earlier.programs, erases - earlier.erases);
    }
}
