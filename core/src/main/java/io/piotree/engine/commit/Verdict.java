package io.piotree.engine.commit;

/** What the record of recent writes says of some reads, from the best to the worst. */
public enum Verdict {
    UNCHANGED,
    /** Only reading them again can tell. */
    UNKNOWN,
    CHANGED;

    Verdict or(Verdict other) {
        return compareTo(other) >= 0 ? this : other;
    }
}
