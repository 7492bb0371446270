package io.piotree.jmh.experiments;

import io.piotree.instruments.chart.LineChart;
import io.piotree.jmh.device.DeviceCosts;
import io.piotree.jmh.report.Cell;
import io.piotree.jmh.report.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The costs that the indexes are tuned by, and that bound what batching can gain on this disk. */
final class DeviceExperiment implements Experiment {
    private static final String TITLE = "The disk: random direct requests";

    @Override
    public long diskBytes(Lab lab) {
        return lab.diskBytes(1);
    }

    @Override
    public Report run(Lab lab, List<Integer> points) throws IOException {
        DeviceCosts device = lab.device();
        LineChart chart = LineChart.logarithmic(TITLE, "KiB", "Microseconds a request");
        List<List<Cell>> rows = new ArrayList<>();
        device.all().forEach((access, micros) -> {
            String request = access.direction().name().toLowerCase(Locale.ROOT);
            rows.add(row(request, access.bytes(), access.batch(), micros));
            chart.add(Integer.toString(access.bytes() >> 10), request + ", " + access.batch() + " at a time", micros);
        });
        rows.add(row("write and fdatasync", DeviceCosts.PAGE, 1, device.sync()));
        List<String> header = List.of("Request", "KiB", "At a time", "Microseconds each");
        return new Report(new Table(TITLE, header, 3, rows, List.of()), chart);
    }

    private static List<Cell> row(String request, int bytes, int batch, double micros) {
        return List.of(Cell.text(request), Cell.whole(bytes >> 10), Cell.whole(batch), Cell.number(micros));
    }
}
