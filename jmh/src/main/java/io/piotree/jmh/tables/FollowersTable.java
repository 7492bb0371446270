package io.piotree.jmh.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.Codecs;
import io.piotree.Cursor;
import io.piotree.Durability;
import io.piotree.KeyRange;
import io.piotree.PioStore;
import io.piotree.PioTree;
import io.piotree.StoreOptions;
import io.piotree.jmh.store.StoreKind;
import io.piotree.jmh.system.Processes;
import io.piotree.jmh.system.Scratch;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/**
 * A writer, and a follower in another JVM. Among its puts the writer leaves <i>marks</i> that hold the time, which all
 * processes on Linux share. The follower looks for new ones every millisecond.
 */
record FollowersTable(String title, Set<Row> rows) implements Plan {
    private static final int PUTS_A_MARK = 64;
    private static final long CALM_NANOS = 4000;
    private static final long LOOK_NANOS = 1_000_000;

    /** The first of these parts of a run only warms both JVMs' compilers. */
    private static final int PARTS = 4;

    private static final long WARMING = 0;
    private static final long LAST = -1;
    private static final String READY = "ready";

    private record Outcome(double rate, double p99, double worst) {}

    @Override
    public List<StoreKind> stores() {
        return List.of(StoreKind.PIO);
    }

    @Override
    public long diskBytes(Run run) {
        return (long) (run.seconds() * (2L << 30));
    }

    @Override
    public void measure(Run run, Results results) throws IOException {
        results.note("Random puts of 16 + 100 bytes. Both sides have the default budget.");
        if (run.wants(Row.BUSY_WRITER)) {
            results.add(
                    Row.BUSY_WRITER,
                    "no follower",
                    race(run, Durability.BUFFERED, 0, false).rate());
        }
        if (run.wants(Row.BUSY_WRITER, Row.BUSY_LAG_P99, Row.BUSY_LAG_WORST)) {
            Outcome busy = race(run, Durability.BUFFERED, 0, true);
            results.add(Row.BUSY_WRITER, Results.OURS, busy.rate());
            results.add(Row.BUSY_LAG_P99, Results.OURS, busy.p99());
            results.add(Row.BUSY_LAG_WORST, Results.OURS, busy.worst());
        }
        if (run.wants(Row.CALM_LAG_P99, Row.CALM_LAG_WORST)) {
            Outcome calm = race(run, Durability.DEFERRED, CALM_NANOS, true);
            results.add(Row.CALM_LAG_P99, Results.OURS, calm.p99());
            results.add(Row.CALM_LAG_WORST, Results.OURS, calm.worst());
        }
    }

    private static Outcome race(Run run, Durability durability, long nanosAPut, boolean followed) throws IOException {
        try (Scratch scratch = new Scratch(run.directory(), "followed");
                PioStore store =
                        PioStore.open(scratch.path(), StoreOptions.defaults().withDurability(durability))) {
            PioTree data = store.tree("benchmark");
            PioTree marks = store.tree("marks");
            long nanos = (long) (2e9 * run.seconds());
            if (!followed) {
                return new Outcome(write(data, marks, nanos, nanosAPut), 0, 0);
            }
            Process follower = Processes.java(
                            run.childFlags(),
                            FollowersTable.class,
                            List.of(scratch.path().toString()))
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            try (BufferedReader said = follower.inputReader(UTF_8)) {
                lineOf(said);
                double rate = write(data, marks, nanos, nanosAPut);
                return new Outcome(rate, Long.parseLong(lineOf(said)) / 1e6, Long.parseLong(lineOf(said)) / 1e6);
            } finally {
                Processes.await(follower.destroyForcibly());
            }
        }
    }

    private static String lineOf(BufferedReader follower) throws IOException {
        String line = follower.readLine();
        if (line == null) {
            throw new IllegalStateException("the follower has ended early");
        }
        return line;
    }

    /** Returns the rate. */
    private static double write(PioTree data, PioTree marks, long nanosAPart, long nanosAPut) {
        long start = System.nanoTime();
        long warm = start + nanosAPart;
        long puts = 0;
        long timed = 0;
        for (long now = start; now - start < PARTS * nanosAPart || timed == 0; ) {
            LockSupport.parkNanos(start + puts * nanosAPut - now);
            for (int i = 0; i < PUTS_A_MARK; i++, puts++) {
                data.put(FeaturesTable.key(puts), FeaturesTable.value(puts));
            }
            now = System.nanoTime();
            timed += now > warm ? PUTS_A_MARK : 0;
            marks.put(Codecs.LONG.encode(puts), Codecs.LONG.encode(now > warm ? now : WARMING));
        }
        marks.put(Codecs.LONG.encode(puts + 1), Codecs.LONG.encode(LAST));
        return FeaturesTable.rateSince(warm, timed);
    }

    /** The follower starts here, with the store's directory. It prints the lags' p99 and then the worst. */
    public static void main(String[] arguments) {
        ProcessHandle parent = ProcessHandle.current().parent().orElseThrow();
        try (PioStore store = PioStore.follow(Path.of(arguments[0]))) {
            System.out.println(READY);
            long[] lags = follow(store.tree("benchmark"), store.tree("marks"), parent)
                    .sorted()
                    .toArray();
            System.out.println(lags[(int) (lags.length * 0.99)]);
            System.out.println(lags[lags.length - 1]);
        }
    }

    private static LongStream follow(PioTree data, PioTree marks, ProcessHandle parent) {
        LongStream.Builder lags = LongStream.builder();
        for (long seen = 0; ; LockSupport.parkNanos(LOOK_NANOS)) {
            long before = seen;
            try (Cursor fresh = marks.scan(KeyRange.from(Codecs.LONG.encode(seen + 1)))) {
                while (fresh.next()) {
                    long time = Codecs.LONG.decode(fresh.value());
                    if (time == LAST) {
                        return lags.build();
                    } else if (time != WARMING) {
                        lags.add(System.nanoTime() - time);
                    }
                    seen += PUTS_A_MARK;
                    FeaturesTable.check(fresh.key(), Codecs.LONG.encode(seen));
                }
            }
            if (seen > before) {
                FeaturesTable.check(data.get(FeaturesTable.key(seen - 1)), FeaturesTable.value(seen - 1));
            } else if (!parent.isAlive()) {
                throw new IllegalStateException("the writer has ended");
            }
        }
    }
}
