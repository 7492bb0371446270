package io.piotree.jmh.experiments;

import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.piotree.instruments.chart.Chart;
import io.piotree.jmh.report.Medians;
import io.piotree.jmh.report.Table;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** One figure of a paper. To add one, implement this and name it in {@link #all}. */
public interface Experiment {
    /** The experiments by the names that users type, in the order that they run. */
    static Map<String, Experiment> all() {
        Map<String, Experiment> all = new LinkedHashMap<>();
        all.put("device", new DeviceExperiment());
        all.put("buffer-size", new BufferSize());
        all.put("range-size", new RangeSize());
        all.put("opq-size", new OpqSize());
        all.put("mixes", new Mixes());
        all.put("tpcc", new Tpcc());
        all.put("tpcc-threads", new TpccThreads());
        all.put("io-unit", new IoUnitExperiment());
        all.put("self-tuning", new SelfTuningExperiment());
        all.put("raw-flash", new RawFlash());
        return all;
    }

    /** Those that {@code all} stands for: section 4 of the PIO B-tree paper. */
    List<String> SECTION_4 =
            List.of("device", "buffer-size", "range-size", "opq-size", "mixes", "tpcc", "tpcc-threads");

    /** The values along its horizontal axis that a run can be narrowed to, if any. */
    default List<Integer> points() {
        return List.of();
    }

    /** A generous estimate of the most that it has on disk at once. */
    long diskBytes(Lab lab);

    /** Throws if its inputs are bad. It is called before any experiment runs. */
    default void check(Lab lab) throws IOException {}

    /** Measures some of its points. */
    Report run(Lab lab, List<Integer> points) throws IOException;

    /** What an experiment found, and any further tables and charts by the names of their files. */
    record Report(Table table, Chart chart, Map<String, Table> tables, Map<String, Chart> charts) {
        public Report(Table table, Chart chart) {
            this(table, chart, Map.of(), Map.of());
        }

        public static Report median(List<Report> runs) {
            return new Report(
                    Medians.table(runs.stream().map(Report::table).toList()),
                    Medians.chart(runs.stream().map(Report::chart).toList()),
                    byName(runs.stream().map(Report::tables), Medians::table),
                    byName(runs.stream().map(Report::charts), Medians::chart));
        }

        private static <T> Map<String, T> byName(Stream<Map<String, T>> runs, Function<List<T>, T> median) {
            return runs.flatMap(run -> run.entrySet().stream())
                    .collect(groupingBy(
                            Map.Entry::getKey, mapping(Map.Entry::getValue, collectingAndThen(toList(), median))));
        }
    }
}
