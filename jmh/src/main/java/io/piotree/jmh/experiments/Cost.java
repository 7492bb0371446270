package io.piotree.jmh.experiments;

import io.piotree.baselines.IoCounts;
import io.piotree.jmh.measure.Tally;

/** The time and the I/O of some operations. */
record Cost(Tally tally, IoCounts io) {
    static final Cost NONE = new Cost(Tally.NONE, new IoCounts(0, 0, 0, 0, 0, 0));

    Cost plus(Cost other) {
        IoCounts negated = NONE.io.since(other.io);
        return new Cost(tally.plus(other.tally), io.since(negated));
    }
}
