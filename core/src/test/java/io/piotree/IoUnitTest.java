package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.cipher.Encryption;
import io.piotree.io.Disk;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.BufferPool;
import io.piotree.storage.Counter;
import io.piotree.storage.Counters;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataHeader;
import io.piotree.storage.DataReader;
import io.piotree.storage.ReadStream;
import io.piotree.storage.Span;
import io.piotree.storage.Tuning;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Neighbouring requests become one, and that changes no byte. */
class IoUnitTest {
    private static final int OFF = 4096;

    @Property(tries = 200, seed = "1")
    void anySpansInAnyOrderReadTheirOwnBytesInRequestsWithinTheLimits(@ForAll long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        byte[] contents = value(seed, 1 << 20);
        SimulatedDisk disk = new SimulatedDisk();
        disk.replace("file", contents);
        int gap = random.nextInt(3) * 5000;
        int unit = 4096 << random.nextInt(7);
        Counters counters = new Counters();
        DataHeader header = new DataHeader(4096, 1, new Tuning(4096, 4096, 4096, 1, gap), false);
        DataFile data = new DataFile(
                disk.open("file", Disk.Access.DIRECT),
                header,
                Encryption.NONE,
                new BufferPool(0, 4096),
                8,
                unit,
                counters);
        int reach = 100_000 << random.nextInt(4);
        List<Span> spans = Stream.generate(
                        () -> new Span(random.nextInt(reach), 1 + random.nextInt(16 << random.nextInt(13))))
                .limit(60)
                .toList();

        try (ReadStream read = DataReader.forCallers(data).stream(spans)) {
            for (Span span : spans) {
                int from = (int) span.position();
                assertThat(read.next()).isEqualTo(Arrays.copyOfRange(contents, from, from + span.length()));
            }
        }
        long requests = counters.get(Counter.CALLER_READS);
        long wanted = spans.stream().mapToLong(span -> span.length() + 2 * 512L).sum();
        assertThat(requests).isLessThanOrEqualTo(Math.min(60, 8 * counters.get(Counter.CALLER_READ_ROUNDS)));
        assertThat(counters.get(Counter.BYTES_READ)).isLessThanOrEqualTo(wanted + (60 - requests) * gap);
    }

    @Test
    void aSmallGapIsReadThroughAndALargeOneIsNot() {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            // Segments of 4 entries and one block.
            Fixtures.load(store.tree("t"), 40, 1000);
        }
        assertThat(readsOf(disk, Fixtures.SMALL, 0, 8, 16)).isEqualTo(1);
        assertThat(readsOf(disk, Fixtures.SMALL, 0, 12, 24)).isEqualTo(3);
        assertThat(readsOf(disk, Fixtures.SMALL.withIoUnit(OFF), 0, 4, 8)).isEqualTo(3);
    }

    @Test
    void leavesWrittenTogetherLieTogetherThoughTheFreeSpaceIsInPieces() {
        StoreOptions options = Fixtures.SMALL.withMemoryBudget(4 << 20).withLeafSize(4096);
        long[] grouped = writesAndScanReads(options);
        long[] scattered = writesAndScanReads(options.withIoUnit(OFF));
        assertThat(grouped[0]).isLessThan(scattered[0] / 8);
        assertThat(grouped[1]).isLessThan(scattered[1] / 4);
    }

    /** Fills a file whose free space is many single blocks and then one large hole. Scans it with every read joined. */
    private static long[] writesAndScanReads(StoreOptions options) {
        SimulatedDisk disk = new SimulatedDisk();
        long writes;
        try (PioStore store = stepped(disk, options)) {
            for (int i = 0; i < 900; i++) {
                Fixtures.load(store.tree("small " + i), 1, 1);
            }
            Fixtures.load(store.tree("large"), 20_000, 100);
            Fixtures.load(store.tree("last"), 1, 1);
            IntStream.range(0, 900).filter(i -> i % 3 == 0).forEach(i -> store.dropTree("small " + i));
            store.dropTree("large");
            while (Fixtures.step(store)) {
                // Until its space is free.
            }
            IntStream.range(0, 2000).forEach(i -> store.tree("t").put(key(i), value(i, 100)));
            long before = store.statistics().writes();
            store.checkpoint();
            writes = store.statistics().writes() - before;
        }
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            assertThat(Fixtures.contents(store.tree("t"))).hasSize(2000);
            return new long[] {writes, store.statistics().reads()};
        }
    }

    private static long readsOf(SimulatedDisk disk, StoreOptions options, long... keys) {
        try (PioStore store = stepped(disk, options)) {
            assertThat(store.tree("t")
                            .getAll(LongStream.of(keys).mapToObj(Fixtures::key).toList()))
                    .doesNotContainNull();
            return store.statistics().reads();
        }
    }
}
