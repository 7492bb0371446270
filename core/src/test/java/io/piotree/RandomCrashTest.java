package io.piotree;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.CrashSimulation.Tally;
import io.piotree.storage.Counter;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Long histories that a seed makes up, and crashes at random, keep the same promises as CrashTest's short ones. */
class RandomCrashTest {
    @Test
    void crashesAtRandomInLongHistories() {
        Tally tally = new Tally();
        for (long seed = 0; seed < 60; seed++) {
            CrashSimulation.runSeed(seed, tally);
        }

        assertThat(tally.states).isGreaterThan(2000);
        assertThat(tally.duringRecovery).isGreaterThan(100);
        assertThat(tally.faults).isGreaterThan(20);
        assertThat(tally.readOnly).isGreaterThan(100);
        for (Counter counter : List.of(
                Counter.IMAGES_UNDONE,
                Counter.OPERATIONS_REDONE,
                Counter.OPERATIONS_NOT_REDONE,
                Counter.ALIGNED_APPENDS,
                Counter.MENDS,
                Counter.SPILLS,
                Counter.BUFFERED_RUNS,
                Counter.PUSHDOWNS,
                Counter.RANGE_CUTS,
                Counter.RECLAIM_STEPS,
                Counter.COMPACTION_STEPS,
                Counter.LEAF_MERGES,
                Counter.MERGES,
                Counter.REAP_STEPS,
                Counter.ARCHIVE_STEPS,
                Counter.INTERNAL_SPLITS)) {
            assertThat(tally.count(counter)).as(counter.name()).isPositive();
        }
    }

    @Test
    void aSeedReplaysExactly() {
        for (long seed = 0; seed < 3; seed++) {
            Tally first = new Tally();
            Tally second = new Tally();
            CrashSimulation.runSeed(seed, first);
            CrashSimulation.runSeed(seed, second);
            assertThat(second.states).isEqualTo(first.states);
            assertThat(second.counts).isEqualTo(first.counts);
        }
    }
}
