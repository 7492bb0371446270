package io.piotree.tool;

import io.piotree.StoreOptions;
import io.piotree.engine.config.SelfTuning;
import io.piotree.engine.config.Settings;
import io.piotree.tree.node.Shape;
import io.piotree.tuning.CostModel;
import io.piotree.tuning.DeviceCosts;
import io.piotree.tuning.PaperModel;
import io.piotree.tuning.Prediction;
import io.piotree.tuning.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "tune",
        description =
                "Shows the leaf size and OPQ size that self-tuning would pick on a disk, and their predicted costs.",
        footer =
                "  piotree-tool tune /var/lib --insert-ratio 0.3 --entries 50000000 --entry-bytes 120 --budget-mib 256")
final class TuneCommand extends Subcommand {
    private static final String ROW = "%-9s %10s %10s %10s %8s %8s %13s";
    private static final int PAGE = 4096;

    @Parameters(paramLabel = "DIR", description = "A directory on the disk. It is left as it was.")
    Path directory = Path.of("");

    @Option(
            names = "--insert-ratio",
            required = true,
            paramLabel = "R",
            description = "The share of operations that are puts, from 0 to 1.")
    double insertRatio;

    @Option(names = "--entries", required = true, paramLabel = "N", description = "How many the store will hold.")
    long entries;

    @Option(
            names = "--entry-bytes",
            required = true,
            paramLabel = "N",
            description = "A key and its value, on average.")
    int entryBytes;

    @Option(names = "--budget-mib", paramLabel = "N", description = "The memory budget. Default: 64.")
    int budgetMiB = 64;

    @Override
    public Integer call() throws IOException {
        long budget = (long) budgetMiB << 20;
        Workload workload;
        try {
            workload = new Workload(insertRatio, entries, entryBytes);
            StoreOptions.defaults().withMemoryBudget(budget);
        } catch (IllegalArgumentException e) {
            throw new RefusedException(String.valueOf(e.getMessage()));
        }
        Directories.requireWritable(directory);
        DeviceCosts device = DeviceCosts.measure(directory);
        printDevice(device);
        printChoice(SelfTuning.model(device, workload, budget, Shape.USUAL, Settings.USUAL_BCNT), budget);
        printPapers(new PaperModel(device, workload), budget);
        return ExitStatus.OK;
    }

    private void printDevice(DeviceCosts device) throws IOException {
        line("%-27s %8s %8s", "Microseconds a request", "4 KiB", "64 KiB");
        printCost("Read alone (Pr)", device.read());
        printCost("Write alone (Pw)", device.write());
        printCost("Read in a batch (P'r)", device.batchedRead());
        printCost("Write in a batch (P'w)", device.batchedWrite());
        line(
                "A sync takes %.0f microseconds. Reads are joined across gaps of up to %s.",
                device.sync() / 1000, Words.size(device.gap()));
    }

    private void printCost(String what, DeviceCosts.Line cost) throws IOException {
        line("%-27s %8.1f %8.1f", what, cost.at(PAGE) / 1000, cost.at(16.0 * PAGE) / 1000);
    }

    private void printChoice(CostModel model, long budget) throws IOException {
        Prediction best = model.best(model.leafSizes(), model.queueSizes());
        streams().println("");
        streams().println("Predicted for each operation, with the best segment and OPQ for each leaf size:");
        line(ROW, "", "Leaf", "Segment", "OPQ", "Reads", "Writes", "Microseconds");
        for (int leaf : model.leafSizes()) {
            Prediction each = leaf == best.leafSize() ? best : model.best(List.of(leaf), model.queueSizes());
            printPrediction(leaf == best.leafSize() ? "Chosen" : "", each);
        }
        printPrediction("Untuned", model.predict(Shape.USUAL.leafSize(), Settings.defaultQueueBytes(budget)));
        line(
                "StoreOptions: withTuning(%s, %dL, %d) for a new store, or withLeafSize(%d).withOpqSize(%d).",
                insertRatio, entries, entryBytes, best.leafSize(), best.queueBytes());
    }

    private void printPrediction(String label, Prediction prediction) throws IOException {
        line(
                ROW,
                label,
                Words.size(prediction.leafSize()),
                Words.size(prediction.segmentSize()),
                Words.size(prediction.queueBytes()),
                number(prediction.reads()),
                number(prediction.writes()),
                number(prediction.nanos() / 1000));
    }

    private void printPapers(PaperModel paper, long budget) throws IOException {
        int byUtility = paper.nodeSizeByUtility();
        int node = paper.bestNodeSize(budget);
        PaperModel.Pio pio = paper.bestPio(PAGE, budget);
        streams().println("");
        line("The paper's own trees, by its formulas, in microseconds an operation without and with the budget:");
        for (int size : byUtility == node ? List.of(node) : List.of(byUtility, node)) {
            line(
                    "%8.1f %8.1f  B+-tree of %s nodes, by formula %s",
                    paper.bTree(size) / 1000,
                    paper.bTree(size, budget) / 1000,
                    Words.size(size),
                    size == node ? "6" : "3");
        }
        line(
                "%8.1f %8.1f  PIO B-tree of %s leaves and an OPQ of %s, by formula 10",
                paper.pio(pio) / 1000,
                paper.pio(pio, budget) / 1000,
                Words.size((long) pio.leafPages() * PAGE),
                Words.size(pio.queueBytes()));
    }

    private static String number(double value) {
        return String.format(Locale.ROOT, "%.3f", value);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void line(String format, Object... values) throws IOException {
        streams().println(String.format(Locale.ROOT, format, values));
    }
}
