package io.piotree.opq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.Operation;
import io.piotree.slab.Slabs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class OperationQueueTest {
    private static final byte[] ALPHABET = {0, 0x7f, (byte) 0x80, (byte) 0xff};

    private static final int KEYS = 7;
    private static final int ROUNDS = 1_000_000;

    private record Logged(byte marker, long lsn) {}

    private record Moment(OperationQueue queue, long lsn, long change, NavigableMap<byte[], Logged> expected) {}

    @Property(tries = 150, seed = "1")
    void everyEarlierQueueStillShowsItsOwnMoment(@ForAll long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        try (Slabs slabs = new Slabs()) {
            run(slabs, new QueueEditor(slabs, 1 << random.nextInt(7), 256 << random.nextInt(6), 0), random);
        }
    }

    private static void run(Slabs slabs, QueueEditor editor, SplittableRandom random) throws IOException {
        NavigableMap<byte[], Logged> model = new TreeMap<>(Arrays::compareUnsigned);
        OperationQueue queue = OperationQueue.EMPTY;
        List<Moment> moments = new ArrayList<>();
        // Pages keep 32 bits of each LSN.
        long lsn = (1L << 31) * random.nextInt(1, 4) - 1000;
        for (int step = random.nextInt(4000); step > 0; step--) {
            if (random.nextInt(300) == 0) {
                FlushRange range = new FlushRange(0, key(random), random.nextBoolean() ? null : key(random));
                long before = lsn - random.nextInt(500);
                queue = queue.remove(range, before, editor);
                model.entrySet()
                        .removeIf(each -> range.contains(0, each.getKey())
                                && each.getValue().lsn() < before);
            } else {
                byte[] key = key(random);
                byte[] value = new byte[1 + random.nextInt(random.nextInt(100) == 0 ? Operation.MAX_INLINE_VALUE : 20)];
                value[0] = (byte) step;
                queue = queue.add(Operation.put(0, key, value), lsn, editor);
                model.put(key, new Logged(value[0], lsn++));
            }
            // Only a page that no moment has is freed.
            long lastMoment =
                    moments.isEmpty() ? -1 : moments.get(moments.size() - 1).change();
            editor.publish(page -> {
                if (page.born() > lastMoment) {
                    slabs.free(page);
                }
            });
            if (random.nextInt(50) == 0) {
                slabs.compact();
            }
            long oldest = queue.oldestLsn();
            if (random.nextInt(200) == 0) {
                assertThat(model.values()).allMatch(logged -> logged.lsn() >= oldest);
                moments.add(new Moment(queue, lsn, editor.change() - 1, new TreeMap<>(model)));
                check(moments.get(random.nextInt(moments.size())), random);
            }
        }
        for (Moment moment : moments) {
            check(moment, random);
        }
    }

    @Test
    void whatAFailedChangeAppendedHidesNothingFromTheNext() throws IOException {
        try (Slabs slabs = new Slabs()) {
            QueueEditor editor = new QueueEditor(slabs, 1, 256, 0);
            byte[] flushed = {1};
            byte[] kept = {2};
            OperationQueue queue = OperationQueue.EMPTY
                    .add(Operation.put(0, flushed, flushed), 0, editor)
                    .add(Operation.put(0, kept, kept), 1, editor);
            editor.publish(page -> {});
            assertThat(queue.add(Operation.delete(0, kept), 2, editor)).isSameAs(queue);

            editor.begin(2);
            queue = queue.remove(new FlushRange(0, flushed, kept), 2, editor);

            Entry found = new Entry();
            assertThat(queue.find(kept, 2, found)).isTrue();
            assertThat(found.value()).isEqualTo(kept);
        }
    }

    @Test
    void theLongestEntriesInAnyMixtureFitTheirPages() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        try (Slabs slabs = new Slabs()) {
            QueueEditor editor = new QueueEditor(slabs, 16, 8 << 10, 0);
            OperationQueue queue = OperationQueue.EMPTY;
            Entry found = new Entry();
            for (int lsn = 0; lsn < 5000; lsn++) {
                byte[] key = random.nextInt(3) == 0
                        ? key(random)
                        : Arrays.copyOf(key(random), Operation.MAX_KEY - random.nextInt(2));
                byte[] value = new byte[Operation.MAX_INLINE_VALUE - 4000 * random.nextInt(3)];
                random.nextBytes(value);
                queue = queue.add(Operation.put(0, key, value), lsn, editor);
                assertThat(queue.find(key, lsn + 1L, found) && Arrays.equals(found.value(), value))
                        .isTrue();
            }
        }
    }

    @Test
    void aReaderIsNeverMisledByAPageThatIsSortedOrMovedUnderIt() throws Exception {
        try (Slabs slabs = new Slabs()) {
            QueueEditor editor = new QueueEditor(slabs, 2, 2048, 0);
            AtomicReference<Map.Entry<OperationQueue, Long>> latest =
                    new AtomicReference<>(Map.entry(OperationQueue.EMPTY, 0L));
            CompletableFuture<Boolean> reader = CompletableFuture.supplyAsync(() -> {
                for (long lsn = 0; lsn < ROUNDS; ) {
                    Map.Entry<OperationQueue, Long> seen = latest.get();
                    lsn = seen.getValue();
                    checkCounts(seen.getKey(), lsn);
                }
                return true;
            });
            OperationQueue queue = OperationQueue.EMPTY;
            for (long lsn = 0; lsn < ROUNDS; lsn++) {
                byte[] value = ByteBuffer.allocate(Long.BYTES).putLong(lsn).array();
                queue = queue.add(Operation.put(0, new byte[] {(byte) (lsn % KEYS)}, value), lsn, editor);
                editor.publish(page -> {});
                latest.set(Map.entry(queue, lsn + 1));
            }
            assertThat(reader.get()).isTrue();
        }
    }

    /** Key k has the last number before the LSN that leaves k when divided by the number of keys. */
    @Test
    void whateverAReadThrowsWhileItsPageChangesItIsTriedAgain() throws IOException {
        for (RuntimeException thrown : List.of(
                new IndexOutOfBoundsException(), new NegativeArraySizeException(), new IllegalArgumentException())) {
            try (Slabs slabs = new Slabs()) {
                QueueEditor editor = new QueueEditor(slabs, 1, 8 << 10, 0);
                Page page = Page.of(Operation.put(0, new byte[] {0}, new byte[1]), 0, editor);
                PageReader reader = new PageReader(page);
                int[] tries = {0};
                int found = reader.read(view -> {
                    if (tries[0]++ > 0) {
                        return view.find(new byte[] {0}, 1);
                    }
                    for (int i = 1; page.isStill(view.stamp()); i++) {
                        page.add(Operation.put(0, new byte[] {(byte) i}, new byte[1]), i, editor);
                    }
                    throw thrown;
                });
                assertThat(found).isNotNegative();
                assertThatThrownBy(() -> reader.read(view -> {
                            throw thrown;
                        }))
                        .isSameAs(thrown);
            }
        }
    }

    private static void checkCounts(OperationQueue queue, long lsn) {
        try {
            EntryCursor cursor = queue.cursor(Bounds.ALL, lsn);
            Entry found = new Entry();
            for (int key = 0; key < Math.min(KEYS, lsn); key++) {
                long expected = key + (lsn - 1 - key) / KEYS * KEYS;
                assertThat(ByteBuffer.wrap(cursor.next().value()).getLong()).isEqualTo(expected);
                assertThat(queue.find(new byte[] {(byte) key}, lsn, found)).isTrue();
                assertThat(ByteBuffer.wrap(found.value()).getLong()).isEqualTo(expected);
            }
            assertThat(cursor.next()).isNull();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void check(Moment moment, SplittableRandom random) throws IOException {
        Entry found = new Entry();
        for (int i = 0; i < 50; i++) {
            byte[] key = key(random);
            Logged expected = moment.expected().get(key);
            assertThat(moment.queue().find(key, moment.lsn(), found) ? found.value()[0] : null)
                    .isEqualTo(expected == null ? null : expected.marker());
        }
        Bounds bounds = new Bounds(key(random), random.nextBoolean() ? null : key(random), random.nextBoolean());
        NavigableMap<byte[], Logged> range = new TreeMap<>(moment.expected());
        range.keySet().removeIf(key -> !bounds.contains(key));
        EntryCursor cursor = moment.queue().cursor(bounds, moment.lsn());
        for (Map.Entry<byte[], Logged> expected : (bounds.descending() ? range.descendingMap() : range).entrySet()) {
            Entry entry = cursor.next();
            assertThat(entry.compareKey(expected.getKey())).isZero();
            assertThat(entry.value()[0]).isEqualTo(expected.getValue().marker());
        }
        assertThat(cursor.next()).isNull();
    }

    // Some share their first eight bytes, or differ only in trailing zeros.
    private static byte[] key(SplittableRandom random) {
        byte[] key = new byte[random.nextInt(14)];
        for (int i = random.nextBoolean() ? 0 : 8; i < key.length; i++) {
            key[i] = ALPHABET[random.nextInt(ALPHABET.length)];
        }
        return key;
    }
}
