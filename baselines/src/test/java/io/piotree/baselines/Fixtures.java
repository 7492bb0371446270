package io.piotree.baselines;

import io.piotree.IoBackend;
import io.piotree.StoreOptions;
import io.piotree.baselines.bftl.Bftl;
import io.piotree.baselines.btree.BTreeForest;
import io.piotree.baselines.fdtree.FdForest;
import io.piotree.baselines.index.Index;
import io.piotree.baselines.page.Cell;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Keys, scans and directories for the tests. */
public final class Fixtures {
    private Fixtures() {}

    /** Eight bytes that sort as the number does. */
    public static byte[] key(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    public static long number(byte[] key) {
        return ByteBuffer.wrap(key).getLong();
    }

    /** Loads the even numbers below twice the count, each as its own value. */
    public static void loadEven(Index index, int count) {
        try (Index.Loader loader = index.loader()) {
            for (long i = 0; i < count; i++) {
                loader.add(key(2 * i), key(2 * i));
            }
            loader.commit();
        }
    }

    public static List<Long> numbers(Index index, boolean descending) {
        List<Long> found = new ArrayList<>();
        index.scan(Cell.EMPTY, null, descending, entry -> found.add(number(entry.key())));
        return found;
    }

    /** A store far smaller than the public options allow, so that a short history evicts, splits and merges. */
    static IndexStore tiny(IndexKind kind, Path directory, int tuning) {
        IndexOptions options = IndexOptions.of(1 << 20, IoBackend.AUTO).withNodeSize(512);
        return switch (kind) {
            case PIO ->
                kind.open(
                        directory,
                        options.withPio(StoreOptions.defaults()
                                .withOpqSize(16 << 10)
                                .withLeafSize(512 * tuning)
                                .withInternalNodeSize(256)));
            case BTREE -> new BaselineStore(directory, options, file -> new BTreeForest(file, 4096L * tuning, false));
            case BLINK -> new BaselineStore(directory, options, file -> new BTreeForest(file, 4096L * tuning, true));
            case BFTL -> new BaselineStore(directory, options, file -> new Bftl(file, 24 << 10, tuning));
            case FDTREE ->
                new BaselineStore(
                        directory,
                        options,
                        file -> tuning % 2 == 0
                                ? new FdForest(file, 24 << 10, 1 + tuning, 8, true)
                                : new FdForest(file, 9 << 10, 1 + tuning));
        };
    }

    /** Runs with a new, flat directory, since jqwik has no {@code TempDir}. */
    static void inDirectory(Consumer<Path> test) throws IOException {
        Path directory = Files.createTempDirectory("piotree-baselines");
        try {
            test.accept(directory);
        } finally {
            try (Stream<Path> files = Files.list(directory)) {
                for (Path file : files.toList()) {
                    Files.delete(file);
                }
            }
            Files.delete(directory);
        }
    }
}
