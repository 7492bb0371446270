package io.piotree;

import static io.piotree.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.engine.backup.Sizes;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever is done to a store between its generations, each restores to what the store's own scans then gave. */
class BackupsModelTest {
    private static final int GENERATIONS = 50;
    private static final int KEYS = 1500;
    private static final List<String> TREES = List.of("a", "b", "c", "\u00e9");
    private static final Merger REFUSES_LONG_OPERANDS = (value, operand) -> {
        if (operand.length > 2) {
            throw new IllegalArgumentException("too long");
        }
        return operand;
    };

    private final SimulatedDisk disk = new SimulatedDisk();
    private final TestClock clock = new TestClock();
    private SplittableRandom random;
    private StoreOptions options;
    private PioStore store;
    private long bufferedRuns;

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("seeds", 4));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyGenerationThatIsKeptRestoresExactly(long seed) {
        random = new SplittableRandom(seed);
        Generations generations =
                new Generations(new Sizes(1024 << (seed % 3), 16 << 10)).withKey(seed % 2 == 0 ? null : Fixtures.KEY);
        options = generations.keyed(
                Fixtures.TINY.withLeafSize(1024).withInternalNodeSize(1024).withClock(clock));
        store = Fixtures.stepped(disk, options);
        TREES.forEach(name -> Fixtures.load(store.tree(name), KEYS, 20));

        NavigableMap<Long, List<String>> expected = new TreeMap<>();
        Map<String, ByteBuffer> everyFile = new HashMap<>();
        for (long number = 1; number <= GENERATIONS; number++) {
            for (int left = random.nextInt(5); left > 0; left--) {
                change();
            }
            long before = generations.disk().usedBytes();
            Backups.Generation added = generations.add(store);
            assertThat(added.number()).isEqualTo(number);
            assertThat(added.addedBytes()).isEqualTo(generations.disk().usedBytes() - before);
            expected.put(number, Generations.listingOf(store));
            generations.assertRestores(number, expected.get(number));
            generations
                    .files()
                    .forEach((name, bytes) -> assertThat(everyFile.computeIfAbsent(name, first -> bytes))
                            .as("a file never changes")
                            .isEqualTo(bytes));
            if (random.nextInt(8) == 0) {
                generations.backups().prune(1 + random.nextInt(5)).forEach(expected::remove);
                assertThat(generations.backups().numbers()).containsExactlyElementsOf(expected.keySet());
                generations.assertRestores(expected.firstKey(), expected.get(expected.firstKey()));
            }
        }
        expected.forEach(generations::assertRestores);
        generations.backups().prune(1);
        assertThat(generations.disk().usedBytes())
                .isEqualTo(generations.backups().generations().get(0).bytes());
        assertThat(generations.disk().openFiles()).isZero();
        assertThat(bufferedRuns + Fixtures.count(store, Counter.BUFFERED_RUNS)).isPositive();
        store.close();
    }

    private void change() {
        String name = TREES.get(random.nextInt(TREES.size()));
        PioTree tree = store.tree(name);
        int from = random.nextInt(KEYS);
        switch (random.nextInt(18)) {
            case 0, 1, 2 -> someKeys().forEach(key -> tree.put(key, someValue(40)));
            case 3 -> someKeys().forEach(tree::delete);
            case 4 -> LongStream.range(from, from + random.nextInt(400)).forEach(i -> tree.put(key(i), someValue(60)));
            case 5 -> tree.deleteRange(KeyRange.between(key(from), key(from + random.nextInt(600))));
            case 6 -> tree.put(key(from), someValue(random.nextBoolean() ? 20_000 : 200_000));
            case 7 -> someKeys().forEach(key -> tree.put(key, someValue(40), someLife()));
            case 8 -> clock.advance(random.nextInt(50));
            case 9, 10 -> merge(name);
            case 11 -> Fixtures.flushToLeaves(store);
            case 12 -> store.checkpoint();
            case 13 -> Fixtures.stepUntilIdle(store);
            case 14 -> store.compact();
            case 15 -> reopen();
            case 16 -> tree.put(Arrays.copyOf(key(from), random.nextInt(300)), someValue(3));
            default -> renameOrDrop(name);
        }
    }

    private void merge(String name) {
        TreeOptions merging =
                TreeOptions.defaults().withMerger(name.equals("a") ? REFUSES_LONG_OPERANDS : Merger.APPEND);
        PioTree tree = store.tree(name, random.nextInt(4) == 0 ? merging.withTimeToLive(someLife()) : merging);
        someKeys().forEach(key -> tree.merge(key, someValue(5)));
    }

    private void renameOrDrop(String name) {
        String other = TREES.get(random.nextInt(TREES.size()));
        if (other.equals(name)) {
            store.dropTree(name);
        } else {
            store.renameTree(name, other);
            Fixtures.load(store.tree(name), KEYS, 20);
        }
    }

    private void reopen() {
        bufferedRuns += Fixtures.count(store, Counter.BUFFERED_RUNS);
        store.close();
        store = Fixtures.stepped(disk, options);
    }

    private List<byte[]> someKeys() {
        return random.ints(1 << random.nextInt(8), 0, KEYS)
                .mapToObj(Fixtures::key)
                .toList();
    }

    private byte[] someValue(int longest) {
        return random.nextBoolean()
                ? Fixtures.text(random.nextLong(), random.nextInt(longest))
                : Fixtures.value(random.nextLong(), random.nextInt(longest));
    }

    private Duration someLife() {
        return Duration.ofMillis(1 + random.nextInt(100));
    }
}
