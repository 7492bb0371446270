package io.piotree.jmh.measure;

/** Work done, and the time that it took. */
public record Tally(long units, long nanos) {
    public static final Tally NONE = new Tally(0, 0);

    /** Times one step. */
    public static Tally of(Step step) {
        long start = System.nanoTime();
        long units = step.run();
        return new Tally(units, System.nanoTime() - start);
    }

    public Tally plus(Tally other) {
        return new Tally(units + other.units, nanos + other.nanos);
    }

    public double seconds() {
        return nanos / 1e9;
    }

    public double microsEach() {
        return nanos / 1e3 / units;
    }

    public double perSecond() {
        return units / seconds();
    }
}
