package io.piotree.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.piotree.io.Alignment;
import io.piotree.io.os.Jna;
import io.piotree.io.os.Linux;
import io.piotree.io.os.Pages;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever is evicted, moved or taken by the kernel, an item is found as it was put, or not at all. */
@Timeout(120)
class SlabCacheTest {
    private static final int BUDGET = 2 << 20;
    private static final int MADV_DONTNEED = 4;

    private volatile long capacity = BUDGET;
    private final SlabCache cache = SlabCache.within(BUDGET, () -> capacity);

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void itAgreesWithAMapAndKeepsToItsCapacity(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Map<List<Integer>, byte[]> model = new HashMap<>();
        int hits = 0;
        for (int step = 0; step < 100_000; step++) {
            int owner = random.nextInt(3);
            int key = random.nextInt(600);
            int roll = random.nextInt(1000);
            if (roll < 400) {
                byte[] payload = payload(step, 1 + random.nextInt(roll < 2 ? 66_000 : roll < 100 ? 5000 : 200));
                cache.put(List.of(Lane.values()).get(key % 4), owner, key, step, payload);
                model.put(List.of(owner, key), payload);
            } else if (roll < 480) {
                cache.remove(owner, key, 2);
                model.keySet().removeAll(Set.of(List.of(owner, key), List.of(owner, key + 1)));
            } else if (roll < 481) {
                cache.removeIf(List.of(Lane.values()).get(key % 4), owner, item -> item.key() < key);
                model.keySet().removeIf(k -> k.get(0) == owner && k.get(1) % 4 == key % 4 && k.get(1) < key);
            } else if (roll < 483) {
                capacity = random.nextInt(BUDGET) - 1000L;
                cache.fit();
            } else {
                byte[] found = get(cache, owner, key);
                hits += found == null ? 0 : 1;
                assertThat(found == null || Arrays.equals(found, model.get(List.of(owner, key))))
                        .isTrue();
            }
            assertThat(cache.bytes()).isLessThanOrEqualTo(Math.max(0, capacity));
        }
        assertThat(hits).isGreaterThan(10_000);
    }

    @Test
    void nothingIsLostWhileAllFitsAndWhatIsDeadIsNotKept() {
        for (int round = 0; round < 200; round++) {
            for (int key = round % 7; key < 100; key += round == 0 ? 1 : 3) {
                cache.put(Lane.NODES, 0, key, 0, payload(key, 3000));
            }
        }
        IntStream.range(0, 100).forEach(key -> assertThat(get(cache, 0, key)).isEqualTo(payload(key, 3000)));
        assertThat(cache.bytes()).isLessThan(2 * 100 * 3000);
        cache.removeAll(0);
        assertThat(cache.bytes()).isLessThan(16 << 10);
    }

    @Test
    void internalNodesAndWhatIsUsedOutlastAFloodOfSegments() {
        IntStream.range(0, 100).forEach(key -> cache.put(Lane.NODES, 0, key, 0, payload(key, 8000)));
        for (int key = 100; key < 10_000; key++) {
            cache.put(Lane.SEGMENTS, 0, key, 0, payload(key, 4000));
            assertThat(get(cache, 0, 100)).isNotNull();
        }
        assertThat(IntStream.range(0, 100)).allMatch(key -> cache.peek(0, key) != null);
        assertThat(cache.peek(0, 101)).isNull();
    }

    @Test
    void theGhostsTellALoopThatNearlyFitsFromOneThatNeverRepeats() {
        for (int key = 1000; key < 5000; key++) {
            readThrough(key);
        }
        assertThat(cache.savedPerByte()).isZero();
        for (int i = 0; i < 4000; i++) {
            readThrough(i % 600);
        }
        assertThat(cache.savedPerByte()).isPositive();
    }

    @Test
    void readersNeverBelieveBytesThatWereOverwritten() throws Exception {
        capacity = 100 << 10;
        AtomicBoolean done = new AtomicBoolean();
        Runnable reader = () -> {
            SplittableRandom random = new SplittableRandom(1);
            int hits = 0;
            while (!done.get() || hits == 0) {
                int key = random.nextInt(64);
                byte[] found = get(cache, 0, key);
                hits += found == null ? 0 : 1;
                assertThat(found == null || Arrays.equals(found, filled(key))).isTrue();
            }
        };
        List<CompletableFuture<Void>> readers = Stream.generate(
                        () -> CompletableFuture.runAsync(reader, task -> new Thread(task).start()))
                .limit(3)
                .toList();
        for (int i = 0; i < 300_000; i++) {
            cache.put(Lane.SEGMENTS, 0, i * 7L % 64, 0, filled(i * 7 % 64));
        }
        done.set(true);
        readers.forEach(CompletableFuture::join);
    }

    /** A page that is read after it was taken looks resident again, so the cache must notice in either way. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void spareMemoryStopsGrowingAsTheKernelTakesIt(boolean keysRepeat) throws IOException {
        Jna.loadIfPossible();
        SlabCache spare = SlabCache.inSpareMemory(() -> Long.MAX_VALUE);
        assumeTrue(spare != null);
        Deque<Long> pages = new ArrayDeque<>();
        for (int step = 0; step < 100_000; step++) {
            int key = keysRepeat ? step % 9000 : step;
            var unused = get(spare, 0, key);
            spare.put(Lane.SEGMENTS, 0, key, 0, filled(key));
            Item item = spare.peek(0, key);
            assertThat(get(spare, 0, key)).isEqualTo(filled(key));
            pages.addLast(Alignment.down(Linux.addressOf(item.bytes()) + item.at(), Pages.SIZE));
            // The kernel leaves it the last 16 MB, and a page here and there.
            long page = pages.size() > 8000 ? pages.removeFirst() : 0;
            if (page / Pages.SIZE % 8 != 0) {
                Linux.call(Jna.load().madvise(), page, Pages.SIZE, MADV_DONTNEED, 0);
            }
        }
        assertThat(spare.bytes()).isBetween(4L << 20, 50L << 20);
        spare.clear();
        assertThat(spare.bytes()).isZero();
    }

    private void readThrough(int key) {
        if (get(cache, 0, key) == null) {
            cache.missed(0, key);
            cache.put(Lane.SEGMENTS, 0, key, 0, payload(key, 4000));
        }
    }

    private static byte[] get(SlabCache cache, int owner, long key) {
        while (true) {
            int stamp = cache.stamp();
            Item item = cache.find(owner, key, new Credit(1));
            int length = item == null ? 0 : item.length();
            byte[] copy = item != null && item.hasLength(length) ? item.copy(0, length) : null;
            if (cache.isStill(stamp)) {
                return copy;
            }
        }
    }

    private static byte[] filled(int key) {
        byte[] bytes = new byte[2000 + key % 64];
        Arrays.fill(bytes, (byte) (key | 0x80));
        return bytes;
    }

    private static byte[] payload(long seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }
}
