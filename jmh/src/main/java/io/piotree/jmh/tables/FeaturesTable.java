package io.piotree.jmh.tables;

import io.piotree.jmh.store.Features;
import io.piotree.jmh.store.Features.Use;
import io.piotree.jmh.store.StoreKind;
import io.piotree.jmh.system.Directories;
import io.piotree.jmh.system.Scratch;
import io.piotree.jmh.workload.WrongAnswerException;
import io.piotree.jmh.workload.Zipf;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Merges, expiry and the change feed, on one thread. Each is run once before it is timed, for the JIT compiler. */
record FeaturesTable(String title, Set<Row> rows) implements Plan {
    private static final int COUNTERS = 10_000_000;
    private static final int LISTS = 100_000;
    private static final int APPENDS_A_LIST = 30;
    private static final int FOLLOWED_PUTS = 5_000_000;
    private static final int KEY_BYTES = 16;
    private static final int VALUE_BYTES = 100;
    private static final int SAMPLE = 10_000;

    /** A store is timed for two lives of an entry, once as many have passed. */
    private static final int LIVES = 4;

    private static final long PACED_NANOS = 4000;

    private record Steady(double rate, double space) {}

    @Override
    public long diskBytes(Run run) {
        return (long) (run.scale() * (8L << 30));
    }

    @Override
    public void measure(Run run, Results results) {
        int life = (int) Math.ceil(5 * run.seconds());
        results.note("Both as they come. Keys are of " + KEY_BYTES + " bytes, and values and appends of " + VALUE_BYTES
                + " random ones. Merges and followed puts include a last flush.");
        results.note(run.scaled(COUNTERS) + " counters exist, and get as many increments. " + run.scaled(LISTS)
                + " lists get " + APPENDS_A_LIST + " appends each, in random order. Entries live for " + life + " s.");
        for (StoreKind kind : stores()) {
            if (run.stores().contains(kind)) {
                merges(run, results, Row.COUNTERS, kind, run.scaled(COUNTERS));
                merges(run, results, Row.LISTS, kind, run.scaled(LISTS));
                if (run.wants(Row.EXPIRING, Row.EXPIRING_SPACE)) {
                    with(run, kind, Use.EXPIRY, life, (store, directory) -> {
                        Steady steady = expire(store, directory, life, 0);
                        results.add(Row.EXPIRING, kind.label(), steady.rate());
                        results.add(Row.EXPIRING_SPACE, kind.label(), steady.space());
                    });
                }
                if (run.wants(Row.PACED_SPACE)) {
                    with(
                            run,
                            kind,
                            Use.EXPIRY,
                            life,
                            (store, directory) -> results.add(
                                    Row.PACED_SPACE,
                                    kind.label(),
                                    expire(store, directory, life, PACED_NANOS).space()));
                }
            }
        }
        if (run.wants(Row.FOLLOWED) && run.stores().contains(StoreKind.PIO)) {
            int puts = run.scaled(FOLLOWED_PUTS);
            FollowedPuts.rate(run.directory(), puts, true);
            results.add(Row.FOLLOWED, "no consumer", FollowedPuts.rate(run.directory(), puts, false));
            results.add(Row.FOLLOWED, Results.OURS, FollowedPuts.rate(run.directory(), puts, true));
        }
    }

    /** Spread over the key space. */
    static byte[] key(long number) {
        return ByteBuffer.allocate(KEY_BYTES)
                .putLong(number * 0x9e3779b97f4a7c15L)
                .putLong(number)
                .array();
    }

    static byte[] value(long seed) {
        byte[] value = new byte[VALUE_BYTES];
        new SplittableRandom(seed).nextBytes(value);
        return value;
    }

    private static void merges(Run run, Results results, Row row, StoreKind kind, int size) {
        for (boolean timed : run.wants(row) ? List.of(false, true) : List.<Boolean>of()) {
            with(run, kind, row == Row.COUNTERS ? Use.COUNTERS : Use.LISTS, 0, (store, directory) -> {
                double rate = row == Row.COUNTERS ? count(store, size) : append(store, size);
                if (timed) {
                    results.add(row, kind.label(), rate);
                }
            });
        }
    }

    private static void with(Run run, StoreKind kind, Use use, int life, BiConsumer<Features, Path> work) {
        try (Scratch scratch = new Scratch(run.directory(), kind.label());
                Features store = Features.open(kind, scratch.path(), use, life)) {
            work.accept(store, scratch.path());
        }
    }

    private static double count(Features store, int counters) {
        IntFunction<byte[]> keys = counter ->
                ByteBuffer.allocate(KEY_BYTES).putLong(Long.BYTES, counter).array();
        byte[] one = store.encode(1);
        for (int counter = 0; counter < counters; counter++) {
            store.put(keys.apply(counter), one);
        }
        store.finish();
        Zipf zipf = new Zipf(counters);
        SplittableRandom random = new SplittableRandom(1);
        int[] chosen =
                IntStream.range(0, counters).map(unused -> zipf.next(random)).toArray();
        long start = System.nanoTime();
        for (int counter : chosen) {
            store.merge(keys.apply(counter), one);
        }
        store.finish();
        double rate = rateSince(start, counters);
        int[] counts = new int[counters];
        IntStream.of(chosen).forEach(counter -> counts[counter]++);
        for (int i = 0; i < Math.min(SAMPLE, counters); i++) {
            check(store.get(keys.apply(chosen[i])), store.encode(1L + counts[chosen[i]]));
        }
        return rate;
    }

    private static double append(Features store, int lists) {
        int[] lengths = new int[lists];
        SplittableRandom random = new SplittableRandom(1);
        long start = System.nanoTime();
        for (long i = 0; i < (long) lists * APPENDS_A_LIST; i++) {
            int list = random.nextInt(lists);
            store.merge(key(list), value((long) lengths[list]++ * lists + list));
        }
        store.finish();
        for (int list = 0; list < lists; list++) {
            ByteBuffer whole = ByteBuffer.allocate(lengths[list] * VALUE_BYTES);
            for (int i = 0; i < lengths[list]; i++) {
                whole.put(value((long) i * lists + list));
            }
            check(store.get(key(list)), lengths[list] == 0 ? null : whole.array());
        }
        return rateSince(start, (long) lists * APPENDS_A_LIST);
    }

    /** Each second it notes the space, over what has been put in the last life. */
    private static Steady expire(Features store, Path directory, int life, long nanosAPut) {
        long[] putBy = new long[LIVES * life + 1];
        double space = 0;
        long puts = 0;
        long start = System.nanoTime();
        long halfway = start;
        for (int second = 1; second < putBy.length; second++) {
            for (; (puts & 63) != 0 || System.nanoTime() - start < second * 1e9; puts++) {
                if ((puts & 255) == 0 && nanosAPut > 0) {
                    LockSupport.parkNanos(start + puts * nanosAPut - System.nanoTime());
                }
                store.put(key(puts), value(puts));
            }
            putBy[second] = puts;
            if (second == putBy.length / 2) {
                halfway = System.nanoTime();
            } else if (second > putBy.length / 2) {
                space += (double) Directories.size(directory)
                        / (Math.max(1, puts - putBy[second - life]) * (KEY_BYTES + VALUE_BYTES));
            }
        }
        Steady steady = new Steady(rateSince(halfway, puts - putBy[putBy.length / 2]), space / (LIVES * life / 2.0));
        store.put(key(puts), value(puts));
        check(store.get(key(puts)), value(puts));
        return steady;
    }

    static double rateSince(long start, long count) {
        return (double) count * 1e9 / (double) (System.nanoTime() - start);
    }

    static void check(byte @Nullable [] found, byte @Nullable [] expected) {
        if (!Arrays.equals(found, expected)) {
            throw new WrongAnswerException("a value differs from what was written");
        }
    }
}
