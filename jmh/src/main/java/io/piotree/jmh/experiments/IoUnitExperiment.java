package io.piotree.jmh.experiments;

import io.piotree.StoreOptions;
import io.piotree.instruments.chart.LineChart;
import io.piotree.jmh.measure.Race;
import io.piotree.jmh.measure.Tally;
import io.piotree.jmh.report.Cell;
import io.piotree.jmh.report.Table;
import io.piotree.jmh.workload.Client;
import io.piotree.jmh.workload.Dataset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** What the flexible I/O unit gains: the same work on a store that has it and on one that joins and groups nothing. */
final class IoUnitExperiment implements Experiment {
    private static final String TITLE = "The flexible I/O unit";
    private static final int OFF = 4096;
    private static final int NEAR = 20_000;

    private final List<List<Cell>> rows = new ArrayList<>();
    private final LineChart chart =
            LineChart.logarithmic(TITLE, "Leaf size (KiB)", "Rate with it, over the rate without");

    @Override
    public List<Integer> points() {
        return List.of(8, 64);
    }

    @Override
    public long diskBytes(Lab lab) {
        return 6 * data(lab).bytes();
    }

    private static Dataset data(Lab lab) {
        return new Dataset(Math.max(1000, lab.data.entries() / 32), 16, 100);
    }

    @Override
    public Report run(Lab lab, List<Integer> points) {
        Dataset data = data(lab);
        for (int kib : points) {
            StoreOptions on = StoreOptions.defaults().withMemoryBudget(8 << 20).withLeafSize(kib << 10);
            for (boolean bulk : List.of(false, true)) {
                try (OurStore without = new OurStore(lab.directory, data, on.withIoUnit(OFF));
                        OurStore with = new OurStore(lab.directory, data, on)) {
                    measure(lab, kib, bulk, List.of(without, with));
                }
            }
        }
        List<String> header = List.of(
                "Leaf (KiB)",
                "Work",
                "A second without",
                "A second with",
                "Gain",
                "Requests for 1,000 without",
                "Requests for 1,000 with");
        String method = data + ", in 8 MiB. Rates are of entries. Near keys come from a random stretch of "
                + Cell.whole(NEAR).shown() + " entries.";
        return new Report(new Table(TITLE, header, 2, rows, List.of(method)), chart);
    }

    private void measure(Lab lab, int kib, boolean bulk, List<OurStore> pair) {
        int entries = data(lab).entries();
        SplittableRandom random = new SplittableRandom(1);
        String after = bulk ? " after a bulk load" : " after random puts";
        if (bulk) {
            pair.forEach(each -> each.client.bulkLoad());
        } else {
            report(lab, kib, "random puts", pair, () -> putInTurns(pair, data(lab)));
        }
        race(lab, kib, "scans of 10,000" + after, pair, client -> client.scan(random, 10_000));
        race(lab, kib, "getAll of near keys" + after, pair, client -> {
            int start = random.nextInt(Math.max(1, entries - NEAR));
            return client.getAll(Client.BATCH, place -> start + random.nextInt(Math.min(NEAR, entries)));
        });
        if (!bulk) {
            race(lab, kib, "getAll of any keys" + after, pair, client -> client.getAll(random));
        }
    }

    private static List<Tally> putInTurns(List<OurStore> pair, Dataset data) {
        List<Tally> sums = new ArrayList<>(Collections.nCopies(pair.size(), Tally.NONE));
        for (int turn = 1; turn <= 5; turn++) {
            int from = (int) ((long) data.entries() * (turn - 1) / 5);
            int end = (int) ((long) data.entries() * turn / 5);
            for (int i = 0; i < pair.size(); i++) {
                OurStore each = pair.get(i);

                sums.set(i, sums.get(i).plus(Tally.of(() -> {
                    IntStream.range(from, end).forEach(index -> each.client.put(data.shuffled(index)));
                    each.store.checkpoint();
                    return (long) end - from;
                })));
            }
        }
        return sums;
    }

    private void race(Lab lab, int kib, String work, List<OurStore> pair, ToLongFunction<Client> step) {
        Race race = Race.warm(pair, each -> () -> step.applyAsLong(each.client), lab.seconds / 2, 2);
        report(lab, kib, work, pair, race::run);
    }

    private void report(Lab lab, int kib, String work, List<OurStore> pair, Supplier<List<Tally>> run) {
        List<Long> before = pair.stream().map(OurStore::requests).toList();
        List<Tally> tallies = run.get();
        double gain = tallies.get(1).perSecond() / tallies.get(0).perSecond();
        List<Cell> row = new ArrayList<>(List.of(Cell.whole(kib), Cell.text(work)));
        tallies.forEach(tally -> row.add(Cell.number(tally.perSecond())));
        row.add(Cell.ratio(gain));
        for (int i = 0; i < pair.size(); i++) {
            row.add(Cell.number(1000.0
                    * (double) (pair.get(i).requests() - before.get(i))
                    / (double) tallies.get(i).units()));
        }
        rows.add(row);
        chart.add(
                Integer.toString(kib),
                work.replace(" after a bulk load", ", bulk").replace(" after random puts", ""),
                gain);
        lab.progress.accept(kib + " KiB, " + work + ": " + Cell.ratio(gain).shown());
    }
}
