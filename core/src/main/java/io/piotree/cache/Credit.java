package io.piotree.cache;

/**
 * Admits items about as fast as they prove useful, so those that are never wanted again cost little, and displace
 * little. An offer earns a sixteenth of an admission, and an item's first use earns several. It is not guarded: a lost
 * update only changes what is admitted.
 */
public final class Credit {
    private static final int ADMISSION = 16;
    private static final int MOST = 1024 * ADMISSION;

    private final int earnedByUse;
    private int credit = MOST;

    public Credit(int admissionsForAUse) {
        earnedByUse = admissionsForAUse * ADMISSION;
    }

    /** Whether to admit an item that is on offer. */
    public boolean admits() {
        int earned = credit + 1;
        credit = earned >= ADMISSION ? earned - ADMISSION : earned;
        return earned >= ADMISSION;
    }

    /** Whether to admit one that nobody has asked for, and that so earns nothing by being on offer. */
    public boolean spend() {
        int held = credit;
        credit = held >= ADMISSION ? held - ADMISSION : held;
        return held >= ADMISSION;
    }

    /** An item has been used for the first time. */
    void earn() {
        credit = Math.min(MOST, credit + earnedByUse);
    }
}
