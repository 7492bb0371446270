package io.piotree.flink.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/** Measures the backend beside RocksDB and ForSt, on a MiniCluster. See docs/flink.md. */
public final class FlinkBenchmark {
    private static final int MANAGED_MIB = Integer.getInteger("managedMiB", 128);
    private static final int ENTRIES = Integer.getInteger("entries", 12_000_000);
    private static final int SECONDS = Integer.getInteger("seconds", 20);
    private static final String FIGURES = "figures: ";

    private FlinkBenchmark() {}

    /** Takes a directory, and then any of the tables {@code defaults}, {@code direct} and {@code checkpoints}. */
    public static void main(String[] arguments) throws Exception {
        Path directory = Path.of(arguments[0]);
        for (String table : Arrays.asList(arguments).subList(1, arguments.length)) {
            switch (table) {
                case "defaults", "direct" -> rates(directory, table.equals("direct"));
                case "checkpoints" -> checkpoints(directory);
                default -> throw new IllegalArgumentException("there is no table " + table);
            }
        }
    }

    private static void rates(Path directory, boolean direct) throws Exception {
        for (boolean async : new boolean[] {true, false}) {
            for (Work work : Work.values()) {
                double ours = inNewJvm(directory, Backend.PIOTREE, direct, work, async)
                        .get(0);
                double rocksDb = inNewJvm(directory, Backend.ROCKSDB, direct, work, async)
                        .get(0);
                double forSt = async
                        ? inNewJvm(directory, Backend.FORST, direct, work, true).get(0)
                        : 0;
                System.out.printf(
                        Locale.ROOT,
                        "| %s, %s | %,.0f | %,.0f | %s | %.2f |%n",
                        work.title,
                        async ? "asynchronous" : "synchronous",
                        ours,
                        rocksDb,
                        async ? String.format(Locale.ROOT, "%,.0f", forSt) : "",
                        ours / Math.max(rocksDb, forSt));
            }
        }
    }

    private static void checkpoints(Path directory) throws Exception {
        for (Backend backend : List.of(Backend.PIOTREE, Backend.ROCKSDB)) {
            System.out.println(inNewJvm(directory, backend, false).stream()
                    .map(figure -> String.format(Locale.ROOT, "%.2f", figure))
                    .collect(Collectors.joining(" | ", "| " + backend + " | ", " |")));
        }
    }

    /** So that none finds the compiler warm, or the memory taken. */
    private static List<Double> inNewJvm(Path directory, Object... trial) throws Exception {
        Path own = Files.createTempDirectory(Files.createDirectories(directory), "trial");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-cp",
                System.getProperty("java.class.path"),
                "-DmanagedMiB=" + MANAGED_MIB,
                "-Dentries=" + ENTRIES,
                "-Dseconds=" + SECONDS,
                One.class.getName(),
                own.toString()));
        Stream.of(trial).map(String::valueOf).forEach(command::add);
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.waitFor() != 0) {
                throw new IllegalStateException(printed);
            }
            return printed.lines()
                    .filter(line -> line.startsWith(FIGURES))
                    .map(line -> Double.valueOf(line.substring(FIGURES.length())))
                    .toList();
        } finally {
            FileUtils.deleteDirectory(own.toFile());
        }
    }

    /**
     * Takes a directory, a backend and whether it is direct; and for a rate, the work and whether it is asynchronous.
     */
    public static final class One {
        private One() {}

        public static void main(String[] arguments) throws Exception {
            Trial trial = new Trial(
                    Path.of(arguments[0]),
                    Backend.valueOf(arguments[1]),
                    Boolean.parseBoolean(arguments[2]),
                    MANAGED_MIB,
                    ENTRIES,
                    SECONDS);
            List<Double> figures = arguments.length == 3
                    ? trial.checkpoints()
                    : List.of(trial.rate(Work.valueOf(arguments[3]), Boolean.parseBoolean(arguments[4])));
            figures.forEach(figure -> System.out.println(FIGURES + figure));
        }
    }
}
