package io.piotree.tool.probe;

import io.piotree.tool.probe.Trial.Method;
import io.piotree.tool.probe.Trial.Operation;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/**
 * What the rates mean for one of the store's options.
 *
 * @param option the method of {@code StoreOptions}
 * @param value its argument, as Java
 */
record Advice(String option, String value, String reason) {
    /** More than this share of the best rate is not worth a longer wait or a larger buffer. */
    private static final double ENOUGH = 0.9;

    private static final int MIN_IO_UNIT = 4 << 10;
    private static final int MAX_IO_UNIT = 256 << 10;

    /** There is none from rates that are the page cache's. */
    static List<Advice> from(Report report) {
        return report.direct() ? List.of(pioMax(report), ioUnit(report), durability(report)) : List.of();
    }

    /** Channel-level parallelism: the least depth that gives both directions nearly all of it. */
    private static Advice pioMax(Report report) {
        int block = report.least().blockBytes();
        Predicate<Trial> small = trial -> trial.group() == 1 && trial.blockBytes() == block;
        int depth = leastThatIsEnough(report, small, Trial::depth);
        List<Rate> reads = report.sweep(Operation.READ, small.and(trial -> trial.depth() <= depth));
        return new Advice(
                "withPioMax",
                String.valueOf(depth),
                String.format(
                        Locale.ROOT,
                        "Random %s requests reach %.0f%% of their best rate by this depth."
                                + " Reads are %.1fx as fast as at %d.",
                        report.least().blockLabel(),
                        100 * ENOUGH,
                        reads.get(reads.size() - 1).perSecond() / reads.get(0).perSecond(),
                        report.least().depth()));
    }

    /** Package-level parallelism: the least request that gives both directions nearly all the bandwidth. */
    private static Advice ioUnit(Report report) {
        int block = leastThatIsEnough(report, trial -> trial.group() == 1, Trial::blockBytes);
        int unit = Math.max(MIN_IO_UNIT, Math.min(MAX_IO_UNIT, block));
        return new Advice(
                "withIoUnit",
                (unit >> 10) + " << 10",
                String.format(
                        Locale.ROOT,
                        "Random requests reach %.0f%% of the best bandwidth by %d KiB.%s",
                        100 * ENOUGH,
                        block >> 10,
                        unit == block ? "" : " This is the nearest that the option allows."));
    }

    private static Advice durability(Report report) {
        Rate synced = report.of(Method.SYNCED).get(0);
        return new Advice(
                "withDurability",
                "Durability.SYNC",
                String.format(
                        Locale.ROOT,
                        "A synced write takes %.2f ms."
                                + " For over %,.0f writes a second, use batches, more threads or BUFFERED.",
                        synced.batchMicros() / 1000,
                        synced.perSecond()));
    }

    private static int leastThatIsEnough(Report report, Predicate<Trial> among, ToIntFunction<Trial> parameter) {
        int needed = 0;
        for (Operation operation : Operation.PURE) {
            List<Rate> rates = report.sweep(operation, among);
            double best = rates.stream().mapToDouble(Rate::mibPerSecond).max().orElseThrow();
            int least = rates.stream()
                    .filter(rate -> rate.mibPerSecond() >= ENOUGH * best)
                    .mapToInt(rate -> parameter.applyAsInt(rate.trial()))
                    .min()
                    .orElseThrow();
            needed = Math.max(needed, least);
        }
        return needed;
    }
}
