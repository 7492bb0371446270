package io.piotree;

import static io.piotree.Codecs.BYTES;
import static io.piotree.Codecs.INT;
import static io.piotree.Codecs.LONG;
import static io.piotree.Codecs.STRING;
import static io.piotree.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.map.Slice;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@link MapContractTest} cannot see with its three entries and one thread. */
class CodecMapTest {
    private PioStore store;
    private PioTree tree;

    @BeforeEach
    void open(@TempDir Path directory) {
        store = PioStore.open(directory, Fixtures.SMALL);
        tree = store.tree("t");
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void viewsOfViewsAgreeWithATreeMapAcrossChunks() {
        Random random = new Random(1);
        NavigableMap<Integer, Integer> whole = tree.asMap(INT, INT);
        NavigableMap<Integer, Integer> wholeModel = new TreeMap<>();
        for (int round = 0; round < 40; round++) {
            for (int i = 0; i < 1000; i++) {
                int key = random.nextInt(-10_000, 10_000);
                assertThat(whole.put(key, i)).isEqualTo(wholeModel.put(key, i));
            }
            NavigableMap<Integer, Integer> view = whole;
            NavigableMap<Integer, Integer> model = wholeModel;
            while (model.size() > 2 && random.nextInt(4) > 0) {
                int key = List.copyOf(model.keySet()).get(random.nextInt(model.size()));
                int how = random.nextInt(5);
                view = derive(view, key, how);
                model = derive(model, key, how);
            }
            assertThat(List.copyOf(view.entrySet())).isEqualTo(List.copyOf(model.entrySet()));
            int probe = random.nextInt(-11_000, 11_000);
            assertThat(view.floorEntry(probe)).isEqualTo(model.floorEntry(probe));
            assertThat(view.higherKey(probe)).isEqualTo(model.higherKey(probe));
            if (round % 8 == 0) {
                view.clear();
                model.clear();
            }
        }
        assertThat(wholeModel).hasSizeGreaterThan(Slice.MAX_CHUNK);
        assertThat(List.copyOf(whole.entrySet())).isEqualTo(List.copyOf(wholeModel.entrySet()));
    }

    @Test
    void theComparatorHasTheOrderOfTheEncodings() {
        ConcurrentNavigableMap<String, Integer> map = tree.asMap(STRING, INT);
        map.putAll(Map.of("😀", 0, "\uffff", 0, "a", 0));
        assertThat(List.copyOf(map.keySet()))
                .containsExactly("a", "\uffff", "😀")
                .isSortedAccordingTo(map.comparator());
        assertThat(List.copyOf(map.descendingKeySet()))
                .isSortedAccordingTo(map.descendingMap().comparator());
    }

    @Test
    void abandonedIteratorsPinNothing() {
        Fixtures.load(tree, 20_000, 100);
        long loaded = store.statistics().usedDataBytes();
        ConcurrentNavigableMap<byte[], byte[]> map = tree.asMap(BYTES, BYTES);
        List<Iterator<?>> abandoned = List.of(
                map.entrySet().iterator(),
                map.descendingKeySet().iterator(),
                map.values().stream().iterator());
        abandoned.forEach(Iterator::next);

        // A cursor shows that this test can see a pin.
        try (Cursor cursor = tree.scan(KeyRange.all())) {
            map.clear();
            store.checkpoint();
            assertThat(store.statistics().usedDataBytes()).isGreaterThanOrEqualTo(loaded);
            assertThat(cursor.next()).isTrue();
        }
        tree.put(new byte[0], new byte[0]);
        store.checkpoint();
        assertThat(store.statistics().usedDataBytes()).isLessThan(loaded / 10);
        assertThat(abandoned).allMatch(Iterator::hasNext);
    }

    @Test
    void anIteratorHoldsABoundedChunk() {
        Fixtures.load(tree, 30_000, 0);
        Iterator<byte[]> small = tree.asMap(BYTES, BYTES).values().iterator();
        IntStream.range(0, 10_000).forEach(i -> small.next());
        tree.deleteRange(KeyRange.all());
        assertThat(remaining(small)).isBetween(1, Slice.MAX_CHUNK);

        Fixtures.load(tree, 8, Slice.MAX_CHUNK_BYTES / 2);
        Iterator<byte[]> large = tree.asMap(BYTES, BYTES).values().iterator();
        assertThat(large.hasNext()).isTrue();
        tree.deleteRange(KeyRange.all());
        assertThat(remaining(large)).isEqualTo(2);
    }

    @Test
    void walkingTheKeysReadsNoLargeValue() {
        Fixtures.load(tree, 8, 1 << 20);
        long before = store.statistics().bytesRead();
        assertThat(tree.asMap(BYTES, BYTES).keySet().toArray()).hasSize(8);
        assertThat(store.statistics().bytesRead() - before).isLessThan(1 << 20);
    }

    @Test
    void aStreamOutlivesChangesOfSize() {
        ConcurrentNavigableMap<Integer, Integer> map = tree.asMap(INT, INT);
        IntStream.range(0, 1000).forEach(i -> map.put(i, i));
        List<Integer> seen =
                map.values().stream().peek(i -> map.remove(999 - i)).toList();
        assertThat(seen).isSorted().doesNotHaveDuplicates().hasSizeBetween(500, 999);
    }

    @Test
    void threadsLoseNoUpdateAndTakeNothingTwice() {
        ConcurrentNavigableMap<Integer, Integer> map = tree.asMap(INT, INT);
        inFourThreads(() -> IntStream.range(0, 2000).forEach(i -> map.merge(i % 2, 1, Integer::sum)));
        assertThat(map).isEqualTo(Map.of(0, 4000, 1, 4000));

        IntStream.range(0, 2000).forEach(i -> map.put(i, i));
        Queue<Integer> taken = new ConcurrentLinkedQueue<>();
        inFourThreads(() -> Stream.generate(map::pollFirstEntry)
                .takeWhile(entry -> entry != null)
                .forEach(entry -> taken.add(entry.getValue())));
        assertThat(taken).hasSize(2000).doesNotHaveDuplicates();
    }

    @Test
    void aValueThatChangesUnderAFunctionIsNotLost() {
        ConcurrentNavigableMap<String, Integer> map = tree.asMap(STRING, INT);
        map.put("k", 1);
        assertThat(map.values().removeIf(old -> map.put("k", 2) != null)).isFalse();
        assertThat(map.compute("k", (key, old) -> old == 2 ? map.put("k", 10) : old + 1))
                .isEqualTo(11);
    }

    /** As after a change of schema: neither the objects nor their bytes compare equal to what is stored. */
    @Test
    void valuesWithoutEqualsInAnOlderEncodingCanBeUpdated() {
        Codec<StringBuilder> trimming = STRING.map(text -> new StringBuilder(text.trim()), StringBuilder::toString);
        ConcurrentNavigableMap<Integer, String> raw = tree.asMap(INT, STRING);
        ConcurrentNavigableMap<Integer, StringBuilder> map = tree.asMap(INT, trimming);
        raw.putAll(Map.of(1, " a", 2, " b", 3, " c"));
        map.merge(1, new StringBuilder("+"), StringBuilder::append);
        map.computeIfPresent(2, (key, old) -> old.append("?"));
        map.replaceAll((key, old) -> old.append("!"));
        assertThat(raw).isEqualTo(Map.of(1, "a+!", 2, "b?!", 3, "c!"));
    }

    @Test
    void arraysMatchByContentsAndMayBeReused() {
        byte[] bound = {1};
        ConcurrentNavigableMap<byte[], byte[]> map = tree.asMap(BYTES, BYTES).tailMap(bound);
        bound[0] = 9;
        map.put(new byte[] {1}, new byte[] {1});
        assertThat(map.replace(new byte[] {1}, new byte[] {1}, new byte[] {2})).isTrue();
        map.compute(new byte[] {1}, (key, old) -> {
            old[0]++;
            return old;
        });
        assertThat(map.containsValue(new byte[] {3})).isTrue();
        Iterator<byte[]> keys = map.keySet().iterator();
        Arrays.fill(keys.next(), (byte) 7);
        keys.remove();
        assertThat(map.isEmpty()).isTrue();
    }

    @Test
    void aKeyThatCannotBeStoredIsRefusedAndAbsent() {
        ConcurrentNavigableMap<String, Integer> map = tree.asMap(STRING, INT);
        String longest = "k".repeat(65_536);
        map.putAll(Map.of("?", 1, longest, 2));
        Map.of("\ud800", "unpaired surrogate", longest + "k", "over the limit").forEach((key, cause) -> {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> map.put(key, 0))
                    .withMessageContaining(cause);
            assertThat(map.get(key)).isNull();
            assertThat(map.remove(key)).isNull();
        });
        assertThatIllegalArgumentException()
                .isThrownBy(() -> map.headMap("a").put("a", 0))
                .withMessageContaining("outside the range");
        assertThatThrownBy(() -> ((Map<?, ?>) map).get(1)).isInstanceOf(ClassCastException.class);

        // The bound that follows the longest key is longer than any key.
        map.tailMap(longest, false).clear();
        assertThat(map.values()).containsExactly(1, 2);
        map.headMap(longest, true).clear();
        assertThat(map).isEmpty();
    }

    @Test
    void aValueThatCannotBeDecodedIsNotLostByAccident() {
        tree.asMap(STRING, STRING).put("k", "text");
        ConcurrentNavigableMap<String, Long> map = tree.asMap(STRING, LONG);
        for (Runnable call : List.<Runnable>of(() -> map.put("k", 1L), () -> map.remove("k"), map::pollLastEntry)) {
            assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining("8 bytes, not 4");
            assertThat(tree.get(STRING.encode("k"))).isEqualTo(STRING.encode("text"));
        }
        assertThat(map.keySet().remove("k")).isTrue();
        assertThat(map).isEmpty();
    }

    private static NavigableMap<Integer, Integer> derive(NavigableMap<Integer, Integer> map, int key, int how) {
        return switch (how) {
            case 0, 1 -> map.headMap(key, how == 0);
            case 2, 3 -> map.tailMap(key, how == 2);
            default -> map.descendingMap();
        };
    }

    private static int remaining(Iterator<?> iterator) {
        List<Object> rest = new ArrayList<>();
        iterator.forEachRemaining(rest::add);
        return rest.size();
    }

    private static void inFourThreads(Runnable work) {
        Stream.generate(() -> CompletableFuture.runAsync(work, task -> new Thread(task).start()))
                .limit(4)
                .toList()
                .forEach(CompletableFuture::join);
    }
}
