package io.piotree.jmh.experiments;

import io.piotree.baselines.IndexKind;
import io.piotree.baselines.IndexOptions;
import io.piotree.baselines.fdtree.FdForest;
import io.piotree.jmh.device.DeviceCosts;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Chooses each index's parameters as its authors do: by a model of its I/O, priced with the disk's measured costs. A
 * model gives the microseconds of an average operation.
 */
record Tuning(DeviceCosts device, long entries, long memory) {
    // What an entry and a separator or fence take in a baseline's page.
    private static final double ENTRY = 20;
    private static final double SEPARATOR = 12;

    private static final double LOADED_FILL = 0.9;
    private static final double RANDOM_FILL = 0.69;

    /** The bytes of a node that pass between an I/O buffer and the heap in a microsecond. */
    private static final double COPIED_PER_MICRO = 8000;

    /** So many operations, of which this share are inserts. */
    record Mix(long operations, double insertRatio) {
        double inserts() {
            return operations * insertRatio;
        }
    }

    /** The paper's formula 3: the node size with the most utility for its read's cost. */
    Setup bTreeByUtility() {
        return cheapest(
                        bTrees(),
                        options -> read(options.nodeSize()) / Math.log(LOADED_FILL * options.nodeSize() / ENTRY))
                .named("B+-tree, formula 3");
    }

    /** Formula 6. */
    Setup bTree(double insertRatio) {
        return cheapest(
                bTrees(),
                options -> misses(options.nodeSize(), (double) memory) * read(options.nodeSize())
                        + insertRatio * write(options.nodeSize()));
    }

    Setup bftl(Mix mix) {
        return cheapest(
                DeviceCosts.NODE_SIZES.stream()
                        .flatMap(size -> Stream.of(1, 2, 3, 4, 6, 8).map(c -> Setup.bftl(memory, size, c))),
                options -> bftlCost(mix, options.nodeSize(), options.c()));
    }

    /**
     * The best setting with the largest head; the best with another page size, since the model is too rough to choose
     * between them; and the best as its authors have it, with a head of 256 pages and deamortized merges.
     */
    List<Setup> fdTrees(Mix mix) {
        Setup best = fdTree(mix, setup -> setup, size -> true);
        Setup second =
                fdTree(mix, setup -> setup, size -> size != best.options().nodeSize());
        Setup authors = fdTree(mix, Setup::asItsAuthors, size -> true);
        return List.of(best, second.named("FD-tree, runner-up"), authors);
    }

    private Setup fdTree(Mix mix, UnaryOperator<Setup> variant, Predicate<Integer> pageSizes) {
        return cheapest(
                DeviceCosts.NODE_SIZES.stream()
                        .filter(pageSizes)
                        .flatMap(size -> IntStream.rangeClosed(2, 10).mapToObj(i -> Setup.fdTree(memory, size, 1 << i)))
                        .map(variant),
                options -> fdTreeCost(mix, options));
    }

    /** The nodes on a search's path that are not in the pool. */
    double misses(int nodeSize, double pool) {
        double fanOut = LOADED_FILL * nodeSize / SEPARATOR;
        double[] levels = DoubleStream.iterate(leaves(nodeSize), nodes -> nodes > 1, nodes -> nodes / fanOut)
                .toArray();
        return lruMisses(levels, pool / nodeSize);
    }

    /**
     * The misses of a search that takes a random page from each level. The pool holds the pages of the last so many
     * searches. Formula 6 has it fill from the root down instead, which flatters small nodes: under LRU, leaves push
     * their parents out.
     */
    private static double lruMisses(double[] levels, double frames) {
        double low = 0;
        double high = 1e12;
        while (high - low > 0.01) {
            double searches = (low + high) / 2;
            double held = Arrays.stream(levels)
                    .map(pages -> pages * -Math.expm1(-searches / pages))
                    .sum();
            low = held < frames ? searches : low;
            high = held < frames ? high : searches;
        }
        double remembered = low;
        return Arrays.stream(levels).map(pages -> Math.exp(-remembered / pages)).sum();
    }

    private Stream<Setup> bTrees() {
        return DeviceCosts.NODE_SIZES.stream().map(size -> Setup.inPlace(IndexKind.BTREE, memory, size));
    }

    private double read(int nodeSize) {
        return device.read(nodeSize) + nodeSize / COPIED_PER_MICRO;
    }

    private double write(int nodeSize) {
        return device.write(nodeSize) + nodeSize / COPIED_PER_MICRO;
    }

    private double leaves(int nodeSize) {
        return entries * ENTRY / (LOADED_FILL * nodeSize);
    }

    // A leaf's changes arrive at random, and its list is their count modulo C, plus one.
    private double bftlCost(Mix mix, int size, int c) {
        double table = leaves(size) * (4 * c + 1.125);
        double pool = memory * 15.0 / 16 - 1.2 * table;
        if (pool < 0) {
            return Double.POSITIVE_INFINITY;
        }
        double meanChanges = mix.inserts() / leaves(size) / 2;
        double length = 0;
        double compactions = 0;
        double chance = Math.exp(-meanChanges);
        for (int changes = 0; changes < 100; chance *= meanChanges / ++changes) {
            length += chance * (1 + changes % c);
            compactions += changes % c == c - 1 ? chance : 0;
        }
        return (misses(size, pool) + length - 1) * read(size) + mix.insertRatio() * compactions * write(size);
    }

    // A level is taken at its mean size over the run. A merge's work in memory takes about as long as its I/O.
    private double fdTreeCost(Mix mix, IndexOptions options) {
        int size = options.nodeSize();
        int k = options.k();
        double head = (double) size
                * (double) Math.min(options.headPages(), FdForest.headPagesIn(memory, size, options.deamortized()));
        double data = entries * ENTRY;
        double shrink = SEPARATOR / size;
        int depth = 1;
        while (data > head * Math.pow(k, depth) || data * Math.pow(shrink, depth) / RANDOM_FILL > head / 2) {
            depth++;
        }
        double inserted = mix.inserts() * ENTRY;
        double headRoom = RANDOM_FILL * head - data * Math.pow(shrink, depth);
        double pool = memory * 7.0 / 8 - head + headRoom / RANDOM_FILL / 2;
        double passedDown = Math.max(0, inserted - headRoom);
        double[] pages = new double[depth];
        double merged = 0;
        for (int level = 1; level <= depth; level++) {
            double bytes = data * Math.pow(shrink, depth - level) + Math.min(passedDown, head * Math.pow(k, level)) / 2;
            double merges = level == 1 ? Math.ceil(inserted / headRoom) : inserted / (head * Math.pow(k, level - 1));
            merged += Math.floor(merges) * bytes;
            pages[level - 1] = bytes / size;
        }
        double reads = lruMisses(pages, pool / size);
        double perByte = 2 * (device.read(DeviceCosts.LARGE) + device.write(DeviceCosts.LARGE)) / DeviceCosts.LARGE;
        return (1 - mix.insertRatio()) * reads * read(size) + merged * perByte / mix.operations();
    }

    private static Setup cheapest(Stream<Setup> candidates, ToDoubleFunction<IndexOptions> model) {
        return candidates
                .min(Comparator.comparingDouble(setup -> model.applyAsDouble(setup.options())))
                .orElseThrow();
    }
}
