package io.piotree;

import static io.piotree.Fixtures.assertHolds;
import static io.piotree.Fixtures.assertNext;
import static io.piotree.Fixtures.assertValue;
import static io.piotree.Fixtures.assertYields;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Carries out a history on a store and on TreeMaps, and checks every answer. */
final class ModelRun implements AutoCloseable {
    static final int TREES = 3;
    static final int KEYS = 1500;

    enum Action {
        PUT,
        PUT_MANY,
        DELETE,
        DELETE_MANY,
        THIN_OUT,
        BATCH,
        LARGE_BATCH,
        BULK_LOAD,
        DELETE_RANGE,
        DROP_TREE,
        SWAP,
        TRANSACTION,
        COMPACT,
        BACKUP,
        NAVIGATE,
        GET,
        GET_ALL,
        SCAN,
        SCAN_PREFIX,
        TAKE_SNAPSHOT,
        OPEN_CURSOR,
        FLUSH,
        SYNC,
        CHECKPOINT,
        REOPEN
    }

    /** An action on {@code count} keys from {@code key} on, as far as each applies to it. */
    record Step(Action action, int tree, int key, int count, int valueLength) {}

    private final Supplier<PioStore> opener;
    private final IntFunction<byte[]> keys;
    private final List<NavigableMap<byte[], byte[]>> model = new ArrayList<>();
    /** For each open snapshot and cursor, what checks and closes it. They are kept open across later steps. */
    private final Deque<Runnable> openReaders = new ArrayDeque<>();

    private final Map<Counter, Long> counts = new EnumMap<>(Counter.class);
    private PioStore store;
    private int height;
    private long nextValue;

    ModelRun(Supplier<PioStore> opener, IntFunction<byte[]> keys) {
        this.opener = opener;
        this.keys = keys;
        this.store = opener.get();
        for (int i = 0; i < TREES; i++) {
            model.add(Fixtures.emptyMap());
        }
    }

    void run(List<Step> steps) {
        for (Step step : steps) {
            apply(step, store.tree(name(step.tree())), model.get(step.tree()));
            height = Math.max(height, Fixtures.height(store));
            if (openReaders.size() > 3) {
                openReaders.removeFirst().run();
            }
        }
        reopen();
    }

    long count(Counter counter) {
        return counts.getOrDefault(counter, 0L);
    }

    int height() {
        return height;
    }

    @Override
    public void close() {
        store.close();
    }

    private void apply(Step step, PioTree tree, NavigableMap<byte[], byte[]> map) {
        byte[] key = keys.apply(step.key());
        switch (step.action()) {
            case PUT -> put(tree, map, key, step.valueLength());
            case PUT_MANY -> keysOf(step, 7).forEach(each -> put(tree, map, each, step.valueLength() % 300));
            case DELETE -> delete(tree, map, key);
            case DELETE_MANY -> present(map, key, 2 * step.count()).forEach(each -> delete(tree, map, each));
            case THIN_OUT ->
                present(map, key, 2 * step.count()).stream()
                        .filter(each -> Arrays.hashCode(each) % 5 != 0)
                        .forEach(each -> delete(tree, map, each));
            case BATCH -> batch(step, step.count() % 30, 4, 4000);
            case LARGE_BATCH -> batch(step, 4 * step.count(), 300, 2 * store.maxBatchBytes());
            case BULK_LOAD -> bulkLoad(step, tree, map);
            case DELETE_RANGE -> deleteRange(step, tree, map);
            case DROP_TREE -> dropTree(step, map);
            case SWAP -> keysOf(step, 13).stream().limit(20).forEach(each -> swap(tree, map, each, step.valueLength()));
            case TRANSACTION -> transact(step, tree, map);
            case COMPACT -> store.compact();
            case BACKUP -> backUp();
            case NAVIGATE -> navigate(step, tree, map);
            case GET -> keysOf(step, 1).forEach(each -> assertValue(tree.get(each), map.get(each), each));
            case GET_ALL -> checkGetAll(tree, map, keysOf(step, 750 + step.valueLength()));
            case SCAN -> checkScans(step, tree, map);
            case SCAN_PREFIX -> checkPrefixScans(Arrays.copyOf(key, Math.min(key.length, step.count() % 4)), tree, map);
            case TAKE_SNAPSHOT -> takeSnapshot(step);
            case OPEN_CURSOR -> openCursor(step, tree, map);
            case FLUSH -> Fixtures.step(store);
            case SYNC -> store.sync();
            case CHECKPOINT -> store.checkpoint();
            case REOPEN -> reopen();
        }
    }

    private void put(PioTree tree, Map<byte[], byte[]> map, byte[] key, int valueLength) {
        // In stretches, so that some segments compress and others do not.
        byte[] value = nextValue++ / 300 % 2 == 0
                ? Fixtures.text(nextValue, valueLength)
                : Fixtures.value(nextValue, valueLength);
        map.put(key, value.clone());
        byte[] lent = key.clone();
        tree.put(lent, value);
        // The caller may reuse its arrays.
        Arrays.fill(lent, (byte) 1);
        Arrays.fill(value, (byte) 1);
    }

    private static void delete(PioTree tree, Map<byte[], byte[]> map, byte[] key) {
        tree.delete(key);
        map.remove(key);
    }

    private void batch(Step step, int operations, int distinctKeys, long bytes) {
        WriteBatch batch = new WriteBatch();
        for (int i = 0; i < operations && batch.sizeInBytes() < bytes; i++) {
            int tree = (step.tree() + i) % TREES;
            // Keys repeat within a batch, and the last operation on each wins.
            byte[] key = keys.apply((step.key() + i % distinctKeys) % KEYS);
            if (i % 5 == 2) {
                batch.delete(store.tree(name(tree)), key);
                model.get(tree).remove(key);
            } else {
                byte[] value = Fixtures.value(nextValue++, step.valueLength());
                batch.put(store.tree(name(tree)), key, value);
                model.get(tree).put(key, value);
            }
        }
        store.write(batch);
    }

    private void bulkLoad(Step step, PioTree tree, NavigableMap<byte[], byte[]> map) {
        NavigableMap<byte[], byte[]> loaded = Fixtures.emptyMap();
        for (byte[] key : keysOf(step, 3)) {
            loaded.put(key, Fixtures.value(nextValue++, loaded.size() % 50 == 0 ? step.valueLength() : 20));
        }
        try (BulkLoader loader = tree.bulkLoader()) {
            loaded.forEach(loader::add);
            loader.commit();
        }
        map.putAll(loaded);
    }

    private void deleteRange(Step step, PioTree tree, NavigableMap<byte[], byte[]> map) {
        byte[] low = keys.apply(step.key());
        List<byte[]> doomed = present(map, low, step.count());
        byte[] high = doomed.isEmpty() ? low : map.higherKey(doomed.get(doomed.size() - 1));
        tree.deleteRange(high == null ? KeyRange.from(low) : KeyRange.between(low, high));
        doomed.forEach(map::remove);
    }

    // Seldom, or no tree would grow deep.
    private void dropTree(Step step, Map<byte[], byte[]> map) {
        if (step.count() % 3 == 0) {
            assertThat(store.dropTree(name(step.tree()))).isTrue();
            map.clear();
        }
    }

    private void swap(PioTree tree, Map<byte[], byte[]> map, byte[] key, int valueLength) {
        byte[] value = Fixtures.value(nextValue++, valueLength);
        byte[] old = map.putIfAbsent(key, value);
        assertValue(tree.putIfAbsent(key, value), old, key);
        if (old != null) {
            assertThat(tree.compareAndSet(key, null, value)).isFalse();
            assertThat(tree.compareAndSet(key, Arrays.copyOf(old, old.length + 1), null))
                    .isFalse();
            byte[] update = nextValue % 3 == 0 ? null : value;
            assertThat(tree.compareAndSet(key, old, update)).isTrue();
            map.compute(key, (same, before) -> update);
        }
    }

    private void transact(Step step, PioTree tree, NavigableMap<byte[], byte[]> map) {
        NavigableMap<byte[], byte[]> own = new TreeMap<>(map);
        List<byte[]> written = keysOf(step, 5).subList(0, step.count() % 4);
        try (Transaction transaction = store.begin()) {
            for (byte[] key : written) {
                assertValue(transaction.get(tree, key), own.get(key), key);
                if (own.remove(key) != null && nextValue++ % 2 == 0) {
                    transaction.delete(tree, key);
                } else {
                    own.put(
                            key,
                            Fixtures.value(
                                    nextValue++,
                                    step.valueLength() > 8192 ? step.valueLength() : step.valueLength() % 99));
                    transaction.put(tree, key, own.get(key));
                }
                assertValue(transaction.get(tree, key), own.get(key), key);
            }
            assertValues(transaction.getAll(tree, keysOf(step, 1)), own, keysOf(step, 1));
            assertYields(transaction.scan(tree, KeyRange.all()), own.entrySet().iterator());
            assertYields(
                    transaction.scanDescending(tree, KeyRange.all()),
                    own.descendingMap().entrySet().iterator());
            if (step.key() % 4 > 0) {
                transaction.commit();
                model.set(step.tree(), own);
            }
        }
    }

    private void backUp() {
        SimulatedDisk target = new SimulatedDisk();
        store.backup(target);
        try (PioStore copy =
                Fixtures.stepped(target.afterWorstPowerLoss(), Fixtures.withKeyOf(store, Fixtures.SMALL))) {
            assertThat(copy.treeNames()).isEqualTo(store.treeNames());
            checkWhole(copy);
        }
    }

    private void navigate(Step step, TreeView tree, NavigableMap<byte[], byte[]> map) {
        assertEntry(tree.first(), map.firstEntry());
        assertEntry(tree.last(), map.lastEntry());
        byte[] low = keys.apply(step.key());
        NavigableMap<byte[], byte[]> tail = map.tailMap(low, true);
        try (Cursor up = tree.scan(KeyRange.from(low));
                Cursor down = tree.scanDescending(KeyRange.from(low))) {
            for (byte[] key : keysOf(step, 401).subList(0, step.count() % 20)) {
                assertEntry(tree.floor(key), map.floorEntry(key));
                assertEntry(tree.ceiling(key), map.ceilingEntry(key));
                assertEntry(afterSeek(up, key), tail.ceilingEntry(key));
                assertEntry(afterSeek(down, key), tail.floorEntry(key));
            }
        }
        // So short a range is counted exactly.
        List<byte[]> few = present(map, low, 20);
        if (few.size() > 1 && store.statistics().queueBytes() < 5000) {
            KeyRange range = KeyRange.between(low, few.get(few.size() - 1));
            List<byte[]> inside = few.subList(0, few.size() - 1);
            assertThat(tree.approximateCount(range)).isEqualTo(inside.size());
            assertThat(tree.approximateSize(range))
                    .isEqualTo(inside.stream()
                            .mapToLong(key -> key.length + map.get(key).length)
                            .sum());
        }
    }

    private static Map.Entry<byte[], byte[]> afterSeek(Cursor cursor, byte[] key) {
        cursor.seek(key);
        return cursor.next() ? Map.entry(cursor.key(), cursor.value()) : null;
    }

    private static void assertEntry(Map.Entry<byte[], byte[]> actual, Map.Entry<byte[], byte[]> expected) {
        assertThat(actual == null ? null : actual.getKey()).isEqualTo(expected == null ? null : expected.getKey());
        if (expected != null) {
            assertValue(actual.getValue(), expected.getValue(), expected.getKey());
        }
    }

    private static void checkGetAll(TreeView tree, Map<byte[], byte[]> map, List<byte[]> wanted) {
        assertValues(tree.getAll(wanted), map, wanted);
        assertValues(tree.getAllAsync(wanted).join(), map, wanted);
    }

    private static void assertValues(List<byte[]> values, Map<byte[], byte[]> map, List<byte[]> wanted) {
        assertThat(values.size()).isEqualTo(wanted.size());
        for (int i = 0; i < wanted.size(); i++) {
            assertValue(values.get(i), map.get(wanted.get(i)), wanted.get(i));
        }
    }

    private void checkScans(Step step, TreeView tree, NavigableMap<byte[], byte[]> map) {
        byte[] low = keys.apply(step.key());
        byte[] high = keys.apply((step.key() + step.count()) % KEYS);
        boolean empty = Arrays.compareUnsigned(low, high) >= 0;
        checkScans(tree, KeyRange.between(low, high), empty ? Fixtures.emptyMap() : map.subMap(low, true, high, false));
        checkScans(tree, KeyRange.from(low), map.tailMap(low, true));
        checkScanAll(step, tree, map);
    }

    /** Of ranges that overlap, repeat and come in any order, and some of which are empty. */
    private void checkScanAll(Step step, TreeView tree, NavigableMap<byte[], byte[]> map) {
        List<byte[]> ends = IntStream.range(0, 7)
                .mapToObj(i -> keys.apply((step.key() + i * i * step.count() % 40) % KEYS))
                .toList();
        List<KeyRange> ranges = IntStream.range(0, 12)
                .mapToObj(i -> KeyRange.between(ends.get(i % 6), ends.get(i % 6 + 1)))
                .toList();
        int limit = 1 + step.count() % 20;
        List<List<Map.Entry<byte[], byte[]>>> found = tree.scanAll(ranges, limit);
        assertThat(found).hasSameSizeAs(ranges);
        for (int i = 0; i < ranges.size(); i++) {
            byte[] high = ends.get(i % 6 + 1);
            List<Map.Entry<byte[], byte[]>> expected = map.tailMap(ends.get(i % 6), true).entrySet().stream()
                    .takeWhile(entry -> Arrays.compareUnsigned(entry.getKey(), high) < 0)
                    .limit(limit)
                    .toList();
            assertThat(found.get(i).size()).isEqualTo(expected.size());
            for (int j = 0; j < expected.size(); j++) {
                assertEntry(found.get(i).get(j), expected.get(j));
            }
            // Each list is the caller's own, so this shows in no other.
            found.get(i).add(Map.entry(high, high));
        }
    }

    private static void checkPrefixScans(byte[] prefix, TreeView tree, NavigableMap<byte[], byte[]> map) {
        NavigableMap<byte[], byte[]> expected = new TreeMap<>(map);
        expected.keySet()
                .removeIf(key -> !Arrays.equals(key, 0, Math.min(key.length, prefix.length), prefix, 0, prefix.length));
        checkScans(tree, KeyRange.prefix(prefix), expected);
    }

    private static void checkScans(TreeView tree, KeyRange range, NavigableMap<byte[], byte[]> expected) {
        assertYields(tree.scan(range), expected.entrySet().iterator());
        assertYields(
                tree.scanDescending(range), expected.descendingMap().entrySet().iterator());
    }

    private void takeSnapshot(Step step) {
        Snapshot snapshot = store.snapshot();
        List<TreeMap<byte[], byte[]>> then = model.stream().map(TreeMap::new).toList();
        openReaders.addLast(() -> {
            try (snapshot) {
                for (int i = 0; i < TREES; i++) {
                    TreeView view = snapshot.tree(name(i));
                    checkScans(view, KeyRange.all(), then.get(i));
                    checkGetAll(view, then.get(i), keysOf(step, 11));
                    byte[] key = keys.apply(step.key());
                    assertValue(view.get(key), then.get(i).get(key), key);
                }
            }
        });
    }

    private void openCursor(Step step, PioTree tree, NavigableMap<byte[], byte[]> map) {
        boolean descending = step.count() % 2 == 0;
        Cursor cursor = descending ? tree.scanDescending(KeyRange.all()) : tree.scan(KeyRange.all());
        Iterator<Map.Entry<byte[], byte[]>> expected =
                new TreeMap<>(descending ? map.descendingMap() : map).entrySet().iterator();
        for (int i = 0; i < step.count() && expected.hasNext(); i++) {
            assertNext(cursor, expected.next());
        }
        openReaders.addLast(() -> assertYields(cursor, expected));
    }

    private void reopen() {
        store.verify();
        while (!openReaders.isEmpty()) {
            openReaders.removeFirst().run();
        }
        store.close();
        for (Counter counter : Counter.values()) {
            counts.merge(counter, Fixtures.count(store, counter), Long::sum);
        }
        store = opener.get();
        checkWhole(store);
    }

    private void checkWhole(PioStore whole) {
        whole.verify();
        for (int i = 0; i < TREES; i++) {
            assertHolds(whole.tree(name(i)), model.get(i));
        }
    }

    private List<byte[]> keysOf(Step step, int stride) {
        return IntStream.range(0, step.count())
                .mapToObj(i -> keys.apply((int) ((step.key() + (long) i * stride) % KEYS)))
                .toList();
    }

    private static List<byte[]> present(NavigableMap<byte[], byte[]> map, byte[] from, int count) {
        return map.tailMap(from).keySet().stream().limit(count).toList();
    }

    private static String name(int tree) {
        return "tree " + tree;
    }
}
