package io.piotree;

import static io.piotree.Fixtures.count;
import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scans as a secondary index makes them: each key is a group's number and then a member's. */
@Timeout(300)
class ShortScanTest {
    private static final int GROUPS = 100_000;
    private static final StoreOptions OPTIONS =
            Fixtures.SMALL.withMemoryBudget(4 << 20).withOpqSize(128 << 10);

    private final SimulatedDisk disk = new SimulatedDisk();
    private final SplittableRandom random = new SplittableRandom(20);
    private final NavigableMap<byte[], byte[]> model = Fixtures.emptyMap();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void runsThatHaveNothingOfAGroupAreSeldomLookedAt(boolean inLeaves) {
        try (PioStore store = stepped(disk, OPTIONS)) {
            PioTree tree = load(store);
            random.ints(20, 0, GROUPS).forEach(group -> checkGroup(tree, group, false));
            for (int flush = 0; flush < 4; flush++) {
                random.ints(500, 0, GROUPS).forEach(group -> put(tree, group));
                if (inLeaves) {
                    Fixtures.flushToLeaves(store);
                } else {
                    store.checkpoint();
                }
            }
            assertThat(count(store, inLeaves ? Counter.PACKED_APPENDS : Counter.BUFFERED_RUNS))
                    .isGreaterThan(10);
            store.verify();
        }
        try (PioStore store = stepped(disk.readOnly(), OPTIONS)) {
            PioTree tree = store.tree("t");
            assertThat(segmentsFor(store, group -> checkGroup(tree, group, group % 2 == 0)))
                    .isBetween(1.0, 1.15);
        }
    }

    @Test
    void aScanReadsLittleOfABufferWhoseEntriesAreNearlyAllForItsSegment() {
        try (PioStore store = stepped(disk, OPTIONS.withMemoryBudget(16 << 20).withOpqSize(1 << 20))) {
            PioTree tree = load(store);
            IntStream.range(0, 3000).forEach(i -> put(tree, i % 100 == 0 ? i * 10 : 500));
            store.checkpoint();
            assertThat(count(store, Counter.BUFFERED_RUNS)).isPositive();
        }
        try (PioStore store = stepped(disk.readOnly(), OPTIONS)) {
            assertThat(store.tree("t").ceiling(key(500)).getKey()).isEqualTo(model.ceilingKey(key(500)));
            assertThat(store.statistics().cacheMisses()).isLessThan(5);
            checkGroup(store.tree("t"), 500, true);
        }
    }

    @Test
    void floorAndCeilingLookAtOneSegment() {
        try (PioStore store = stepped(disk, OPTIONS)) {
            PioTree tree = load(store);
            assertThat(segmentsFor(store, group -> {
                        assertThat(tree.ceiling(key(group)).getKey()).isEqualTo(member(group, 0));
                        assertThat(tree.floor(key(group + 1L)).getKey()).isEqualTo(member(group, 0));
                    }))
                    .isBetween(2.0, 2.05);
        }
    }

    /** The prefixes that the filters get change as the scans do, and strides end at the entries of every layer. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void scansOfEveryShapeAgreeWithASortedMap(long seed) {
        SplittableRandom dice = new SplittableRandom(seed);
        StoreOptions options =
                Fixtures.SMALL.withOpqSize(16 << 10).withLeafSize(4096).withInternalNodeSize(1024);
        try (PioStore store = stepped(disk, options)) {
            PioTree tree = store.tree("t");
            for (int round = 0; round < 60; round++) {
                for (int i = dice.nextInt(1 << dice.nextInt(13)); i >= 0; i--) {
                    byte[] key = shortKey(dice, 2 + dice.nextInt(7));
                    if (dice.nextInt(4) == 0 && model.ceilingKey(key) != null) {
                        tree.delete(model.ceilingKey(key));
                        model.remove(model.ceilingKey(key));
                    } else {
                        model.put(key, value(i, dice.nextInt(20)));
                        tree.put(key, model.get(key));
                    }
                }
                int length = dice.nextInt(8);
                for (int i = 0; i < 40; i++) {
                    byte[] prefix = shortKey(dice, i < 10 ? dice.nextInt(8) : length);
                    KeyRange range = KeyRange.prefix(prefix);
                    byte[] other = shortKey(dice, prefix.length);
                    if (i < 10 && Arrays.compareUnsigned(prefix, other) < 0) {
                        range = KeyRange.between(prefix, other);
                    }
                    check(tree, range, dice.nextBoolean(), 1 << dice.nextInt(11));
                }
            }
            assertThat(count(store, Counter.BUFFERED_RUNS)).isPositive();
            assertThat(count(store, Counter.PACKED_APPENDS)).isPositive();
            store.verify();
        }
    }

    private static byte[] shortKey(SplittableRandom dice, int length) {
        byte[] alphabet = {0, 1, (byte) 0xfe, (byte) 0xff};
        byte[] key = new byte[length];
        for (int i = 0; i < length; i++) {
            key[i] = alphabet[dice.nextInt(alphabet.length)];
        }
        return key;
    }

    private double segmentsFor(PioStore store, IntConsumer read) {
        long before = store.statistics().cacheHits() + store.statistics().cacheMisses();
        random.ints(2000, 0, GROUPS).forEach(read);
        return (store.statistics().cacheHits() + store.statistics().cacheMisses() - before) / 2000.0;
    }

    private PioTree load(PioStore store) {
        PioTree tree = store.tree("t");
        for (int group = 0; group < GROUPS; group++) {
            model.put(member(group, 0), value(group, 40));
        }
        try (BulkLoader loader = tree.bulkLoader()) {
            model.forEach(loader::add);
            loader.commit();
        }
        return tree;
    }

    private void put(PioTree tree, int group) {
        byte[] key = member(group, random.nextInt());
        model.put(key, value(group, 40));
        tree.put(key, model.get(key));
    }

    private void checkGroup(PioTree tree, int group, boolean descending) {
        check(tree, KeyRange.prefix(key(group)), descending, Integer.MAX_VALUE);
    }

    private void check(PioTree tree, KeyRange range, boolean descending, int most) {
        byte[] high = range.bounds(false).high();
        NavigableMap<byte[], byte[]> part = model.tailMap(range.bounds(false).low(), true);
        part = high == null ? part : part.headMap(high, false);
        Iterator<Map.Entry<byte[], byte[]>> expected =
                (descending ? part.descendingMap() : part).entrySet().iterator();
        try (Cursor cursor = descending ? tree.scanDescending(range) : tree.scan(range)) {
            for (int left = most; left > 0 && expected.hasNext(); left--) {
                Fixtures.assertNext(cursor, expected.next());
            }
            assertThat(cursor.next()).isEqualTo(expected.hasNext());
        }
    }

    private static byte[] member(int group, int member) {
        return ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
                .put(key(group))
                .putInt(member)
                .array();
    }
}
