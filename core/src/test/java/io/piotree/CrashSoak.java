package io.piotree;

import io.piotree.CrashSimulation.Tally;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** The crash simulation at length, on every core. It is run by name; see docs/testing.md. */
class CrashSoak {
    @Test
    void losesNothing() throws Exception {
        long wanted = Long.getLong("states", 1_000_000);
        AtomicLong nextSeed = new AtomicLong(Long.getLong("seed", 1000));
        AtomicLong states = new AtomicLong();
        AtomicBoolean failed = new AtomicBoolean();
        Threads.run(Integer.getInteger("threads", Runtime.getRuntime().availableProcessors()), thread -> {
            try {
                while (states.get() < wanted && !failed.get()) {
                    long checked = runSeed(nextSeed.getAndIncrement());
                    long total = states.addAndGet(checked);
                    if (total / 50_000 > (total - checked) / 50_000) {
                        System.out.printf("%,d crash states%n", total);
                    }
                }
            } catch (AssertionError e) {
                failed.set(true);
                throw e;
            }
        });
        System.out.printf("%,d crash states, up to seed %d: nothing lost%n", states.get(), nextSeed.get() - 1);
    }

    /** Every fourth seed is on several threads. Returns the crash states that it checked. */
    private static long runSeed(long seed) {
        if (seed % 4 == 0) {
            return ConcurrentCrashes.runSeed(seed).get("states");
        }
        Tally tally = new Tally();
        CrashSimulation.runSeed(seed, tally);
        return tally.states;
    }
}
