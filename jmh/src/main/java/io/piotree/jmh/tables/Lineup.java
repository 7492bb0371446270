package io.piotree.jmh.tables;

import io.piotree.jmh.measure.Contender;
import io.piotree.jmh.measure.Race;
import io.piotree.jmh.measure.Step;
import io.piotree.jmh.measure.Tally;
import io.piotree.jmh.store.Reads;
import io.piotree.jmh.store.StoreConfig;
import io.piotree.jmh.store.StoreFactory;
import io.piotree.jmh.system.Directories;
import io.piotree.jmh.system.ThisProcess;
import io.piotree.jmh.workload.Client;
import io.piotree.jmh.workload.Dataset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.HdrHistogram.Histogram;

/** The stores of a run, open side by side on the same data, and the ways in which a row times them. */
final class Lineup implements AutoCloseable {
    private final Run run;
    private final Results results;
    private final StoreConfig config;
    private final List<Subject> subjects = new ArrayList<>();

    /** What putting a whole data set cost. The latencies are in nanoseconds. */
    record Load(Histogram latencies, long bytesWritten) {}

    Lineup(Run run, Results results, Dataset data, StoreConfig config) {
        this.run = run;
        this.results = results;
        this.config = config;
        try {
            run.stores().forEach(factory -> subjects.add(new Subject(factory, run.directory(), data, config)));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Loads an eighth of the data and throws it away, so that no timed load shares the cores with the JIT compiler. */
    static void rehearse(Run run, Dataset data, StoreConfig config) {
        for (StoreFactory factory : run.stores()) {
            try (Subject subject = new Subject(factory, run.directory(), data.resized(data.entries() / 8), config)) {
                subject.client().putAll();
                subject.store().finish();
            }
        }
    }

    List<Subject> subjects() {
        return subjects;
    }

    /** Puts every entry of one store, each of the rank that its index gives. It runs even if the row is not wanted. */
    Load load(Row row, Subject subject, IntUnaryOperator order) {
        Client client = subject.client();
        int entries = subject.data().entries();
        Histogram latencies = new Histogram(TimeUnit.HOURS.toNanos(1), 3);
        long before = ThisProcess.bytesWritten();
        Step puts = () -> {
            long last = System.nanoTime();
            for (int index = 0; index < entries; index++) {
                client.put(order.applyAsInt(index));
                long now = System.nanoTime();
                latencies.recordValue(now - last);
                last = now;
            }
            return entries;
        };
        timeWrites(row, subject, () -> Tally.of(puts));
        return new Load(latencies, ThisProcess.bytesWritten() - before);
    }

    /** A row that writes. The stores go one after another, or the background work of one would slow the next. */
    void inSequence(Row row, double seconds, Function<Subject, Contender> workload) {
        if (run.wants(row)) {
            for (Subject subject : subjects) {
                Race alone = new Race(List.of(subject.whenWarm(workload.apply(subject))), seconds);
                timeWrites(row, subject, () -> alone.run().get(0));
            }
        }
    }

    private void timeWrites(Row row, Subject subject, Supplier<Tally> writes) {
        Optional<Reads> before = subject.store().reads();
        subject.blamed(row, () -> {
            Tally tally = writes.get().plus(Tally.of(() -> {
                subject.store().finish();
                return 0;
            }));
            report(row, subject, tally, before);
            Directories.sync(subject.directory());
            subject.checkSample();
            return tally;
        });
    }

    /** A row that only reads. The stores take turns, after an equal warm-up. */
    void inTurns(Row row, Function<Subject, Contender> workload) {
        inTurns(row, workload, true);
    }

    void inTurns(Row row, Function<Subject, Contender> workload, boolean warmUp) {
        if (!run.wants(row)) {
            return;
        }
        List<Contender> contenders = new ArrayList<>();
        for (Subject subject : subjects) {
            Contender contender = subject.whenWarm(workload.apply(subject));
            contenders.add(nanos -> subject.blamed(row, () -> contender.runFor(nanos)));
        }
        Race race = new Race(contenders, run.seconds());
        if (warmUp) {
            race.warmUp();
        }
        List<Optional<Reads>> before =
                subjects.stream().map(subject -> subject.store().reads()).toList();
        List<Tally> tallies = race.run();
        for (int i = 0; i < subjects.size(); i++) {
            report(row, subjects.get(i), tallies.get(i), before.get(i));
        }
    }

    /** A row that only reads. Before each turn the store is closed, taken out of the page cache, and opened. */
    void cold(Row row, int turns, BiFunction<Subject, Integer, Step> workload) {
        if (!run.wants(row)) {
            return;
        }
        Map<Subject, Tally> sums = new LinkedHashMap<>();
        for (int turn = 0; turn < turns; turn++) {
            for (Subject subject : subjects) {
                subject.closeStore();
                Directories.evict(subject.directory());
                subject.reopen(config);
                Step step = workload.apply(subject, turn);
                sums.merge(subject, subject.blamed(row, () -> Tally.of(step)), Tally::plus);
            }
        }
        sums.forEach((subject, sum) -> results.add(row, subject.label(), sum.perSecond()));
    }

    private void report(Row row, Subject subject, Tally tally, Optional<Reads> before) {
        results.add(row, subject.label(), tally.perSecond());
        // With no budget, most of them would be those of the warming.
        before.filter(counted -> config.hasBudget())
                .ifPresent(earlier -> results.addReads(
                        row, subject.store().reads().orElseThrow().since(earlier), tally.units()));
    }

    @Override
    public void close() {
        subjects.forEach(Subject::close);
    }
}
