package io.piotree;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.sim.SimulatedDisk;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The largest nodes hold every shape of key, though most offsets within a node have only 16 bits. */
class KeyShapesTest {
    private static final StoreOptions OPTIONS =
            Fixtures.SMALL.withMemoryBudget(4 << 20).withInternalNodeSize(32 << 10);

    enum KeyShape {
        /** The most entries in a leaf, and so the largest filters. */
        TINY(250_000, 0),
        /** Each segment repeats the prefix. */
        LONG_PREFIX(30_000, 0),
        /** Neighbours differ only at the end, while a leaf's keys share nothing: the longest fences. */
        LONG_FENCES(3000, 0),
        /** The most segments with fences that are just short enough to be used. */
        MIDDLING_FENCES(12_000, 0),
        /** No entry fits in a segment. */
        LONGEST_ENTRIES(600, 8192),
        /** The same with the longest keys, so that runs are wide and no node is cached. */
        LONGEST_KEYS(120, 8192),
        LONGEST_PREFIX(600, 4);

        final int count;
        final int valueLength;

        KeyShape(int count, int valueLength) {
            this.count = count;
            this.valueLength = valueLength;
        }

        byte[] key(int i) {
            return switch (this) {
                case TINY -> Arrays.copyOfRange(Fixtures.key(i), 5, 8);
                case LONG_PREFIX -> ByteBuffer.allocate(2048).putInt(2044, i).array();
                case LONG_FENCES, LONGEST_ENTRIES ->
                    ByteBuffer.allocate(2048).putInt(i / 5).putInt(2044, i).array();
                case LONGEST_KEYS ->
                    ByteBuffer.allocate(1 << 16).putInt(i / 5).putInt(65_532, i).array();
                case LONGEST_PREFIX ->
                    ByteBuffer.allocate(1 << 16).putInt(65_532, i).array();
                case MIDDLING_FENCES ->
                    ByteBuffer.allocate(440).putInt(i / 50).putInt(436, i).array();
            };
        }
    }

    @ParameterizedTest
    @EnumSource
    void loadedInBulkAndThenWrittenAtRandom(KeyShape shape) {
        NavigableMap<byte[], byte[]> model = Fixtures.emptyMap();
        SplittableRandom random = new SplittableRandom(1);
        try (PioStore store = Fixtures.stepped(new SimulatedDisk(), OPTIONS)) {
            PioTree tree = store.tree("t");
            try (BulkLoader loader = tree.bulkLoader()) {
                for (int i = 0; i < shape.count; i += 2) {
                    model.put(shape.key(i), Fixtures.value(i, shape.valueLength));
                    loader.add(shape.key(i), Fixtures.value(i, shape.valueLength));
                }
                loader.commit();
            }
            for (int i = 0; i < shape.count; i++) {
                byte[] key = shape.key(random.nextInt(shape.count));
                model.put(key, Fixtures.value(-i, shape.valueLength));
                tree.put(key, model.get(key));
                if (i % (shape.count / 6) == 0) {
                    store.checkpoint();
                }
            }
            store.checkpoint();

            store.verify();
            Fixtures.assertHolds(tree, model);
            List<byte[]> keys = random.ints(Math.min(2000, shape.count), 0, shape.count)
                    .mapToObj(shape::key)
                    .toList();
            List<byte[]> values = tree.getAll(keys);
            for (int i = 0; i < keys.size(); i++) {
                Fixtures.assertValue(values.get(i), model.get(keys.get(i)), keys.get(i));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 4000, 60_000})
    void aPrefixThatAllKeysShareTakesNextToNoSpace(int prefix) {
        int count = 40_000_000 / (prefix + 1000);
        byte[] key = Fixtures.value(1, prefix + Integer.BYTES);
        try (PioStore store = Fixtures.stepped(new SimulatedDisk(), OPTIONS.withMemoryBudget(16 << 20))) {
            PioTree tree = store.tree("t");
            for (int i = 0; i < count; i++) {
                ByteBuffer.wrap(key).putInt(prefix, (int) (i * 7919L % count));
                tree.put(key, Fixtures.value(i, 20));
            }
            store.compact();
            store.verify();
            assertThat(store.statistics().usedDataBytes()).isLessThan((long) count * (30 + prefix / 10));
        }
    }
}
