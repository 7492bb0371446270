package example.service;

import io.piotree.Codecs;
import io.piotree.IoBackend;
import io.piotree.PioStore;
import io.piotree.PioTree;
import io.piotree.Statistics;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;

/** Uses a store in the directory that is its first argument. The second is "class" or "module": the path it is on. */
public final class Main {
    private static final List<String> API = List.of("io.piotree", "io.piotree.chronicle", "io.piotree.micrometer");

    private Main() {}

    public static void main(String[] arguments) {
        Path directory = Path.of(arguments[0]);
        boolean modular = arguments[1].equals("module");
        check(PioStore.class.getModule().isNamed() == modular, "piotree is not on the " + arguments[1] + " path");
        if (modular) {
            check(exported().equals(API), "the modules export " + exported());
        }

        List<byte[]> keys = LongStream.range(0, 100).mapToObj(Codecs.LONG::encode).toList();
        try (PioStore store = PioStore.open(directory)) {
            keys.forEach(key -> store.tree("numbers").put(key, key));
        }
        try (PioStore store = PioStore.open(directory)) {
            PioTree numbers = store.tree("numbers");
            long sum = numbers.getAll(keys).stream().mapToLong(Codecs.LONG::decode).sum();
            check(sum == 4950, "the values sum to " + sum);

            // A store whose native code cannot load still works, so only this would show it.
            Statistics statistics = store.statistics();
            check(statistics.backend() != IoBackend.PORTABLE, "no native backend: " + statistics.backendReason());
            check(statistics.reads() > 0, "nothing was read from the disk");
            System.out.printf("JDK %d, %s path: %s%n", Runtime.version().feature(), arguments[1], statistics.backend());
        }
    }

    /** The packages that piotree's modules export to all. */
    private static List<String> exported() {
        return ModuleLayer.boot().modules().stream()
                .filter(module -> module.getName().startsWith("io.piotree"))
                .flatMap(module -> module.getPackages().stream().filter(module::isExported))
                .sorted()
                .toList();
    }

    private static void check(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }
}
