package io.piotree.tool.probe;

import java.util.List;
import java.util.OptionalDouble;

/** A trial's requests a second: the median of its turns, and the slowest and the fastest. */
record Rate(Trial trial, double perSecond, double lowest, double highest, OptionalDouble switchesPerRequest) {
    static Rate of(Trial trial, List<Turn.Sample> samples) {
        double[] rates =
                samples.stream().mapToDouble(Turn.Sample::perSecond).sorted().toArray();
        double[] switches = samples.stream()
                .flatMapToDouble(sample -> sample.switchesPerRequest().stream())
                .sorted()
                .toArray();
        return new Rate(
                trial,
                median(rates),
                rates[0],
                rates[rates.length - 1],
                switches.length == 0 ? OptionalDouble.empty() : OptionalDouble.of(median(switches)));
    }

    private static double median(double[] sorted) {
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    double mibPerSecond() {
        return perSecond * trial.blockBytes() / (1 << 20);
    }

    /** How long a whole batch takes, which at a depth of 1 is a request's latency. */
    double batchMicros() {
        return trial.depth() * 1e6 / perSecond;
    }
}
