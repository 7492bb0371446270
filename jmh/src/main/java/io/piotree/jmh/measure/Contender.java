package io.piotree.jmh.measure;

import io.piotree.instruments.threads.Workers;
import java.util.List;
import java.util.stream.LongStream;

/** Something that can work for a while and say how much it did. */
public interface Contender {
    /** Works for about this long, and for at least one step. */
    Tally runFor(long nanos);

    /** Repeats the step on the calling thread. */
    static Contender repeating(Step step) {
        return nanos -> {
            long start = System.nanoTime();
            long now = start;
            long units = 0;
            int stepsPerLook = 1;
            do {
                for (int i = 0; i < stepsPerLook; i++) {
                    units += step.run();
                }
                long before = now;
                now = System.nanoTime();
                // Looking at the clock after every step would be a good part of a fast one.
                if (now - before < 50_000) {
                    stepsPerLook *= 2;
                }
            } while (now - start < nanos);
            return new Tally(units, now - start);
        };
    }

    /** Repeats each step on a thread of its own, and takes the time until the last has stopped. */
    static Contender inParallel(List<Step> steps) {
        return nanos -> Tally.of(() -> {
            long[] units = new long[steps.size()];
            Workers.run(
                    units.length,
                    i -> units[i] = repeating(steps.get(i)).runFor(nanos).units(),
                    () -> {});
            return LongStream.of(units).sum();
        });
    }
}
