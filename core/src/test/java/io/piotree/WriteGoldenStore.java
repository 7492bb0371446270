package io.piotree;

import static io.piotree.Fixtures.key;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import io.piotree.storage.DataHeader;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes the golden stores of the current format. It is run by name; see docs/testing.md. */
class WriteGoldenStore {
    private final SimulatedDisk disk = new SimulatedDisk(1, 512, 512);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void write(boolean encrypted) throws IOException {
        StoreOptions options = (encrypted ? Fixtures.TINY.withEncryptionKey(Fixtures.KEY) : Fixtures.TINY)
                .withOpqSize(32 << 10)
                .withLeafSize(2048)
                .withClock(InstantSource.fixed(Instant.EPOCH))
                .withChangeRetention(4096);
        try (PioStore store = Fixtures.stepped(disk, options.withPackedAppends(false))) {
            fill(store);
            touchLeaves(store, 1, 150);
            Fixtures.flushToLeaves(store);
            assertThat(Fixtures.count(store, Counter.ALIGNED_APPENDS)).isPositive();
        }
        try (PioStore store = Fixtures.stepped(disk, options)) {
            touchLeaves(store, 2, 60);
            Fixtures.flushToLeaves(store);
            // So that its runs' filters have prefixes.
            IntStream.range(0, 8)
                    .forEach(i -> store.tree("with a buffer")
                            .scan(KeyRange.prefix(Arrays.copyOf(key(i), 7)))
                            .close());
            assertThat(Fixtures.count(store, Counter.PACKED_APPENDS)).isPositive();
            IntStream.range(0, 30).forEach(i -> store.tree("with a buffer").put(key(33L * i), value(i, 3)));
        }
        try (PioStore store = Fixtures.stepped(disk, options.withBcnt(4))) {
            touchLeaves(store, 3, 60);
            store.tree("cut").put(key(500), key(1));
            store.tree("cut").deleteRange(KeyRange.between(key(3), key(1990)));
            store.tree("cut").put(key(600), key(2));
            store.tree("dropped").put(key(1), key(1));
            store.dropTree("dropped");
            store.tree("counts", TreeOptions.defaults().withMerger(Merger.ADD_LONGS))
                    .merge(key(1), Codecs.LONG.encode(5L));
            store.write(new WriteBatch()
                    .deleteRange(store.tree("sessions"), KeyRange.from(key(90)))
                    .put(store.tree("sessions"), key(95), key(1)));
            store.write(new WriteBatch()
                    .put(store.tree("values"), key(9), value(9, 10_000))
                    .delete(store.tree("values"), key(1))
                    .put(store.tree("only in the log"), key(1), key(2)));
            store.sync();
            SimulatedDisk crashed = powerLossInTheSecondFlush(store);
            GoldenStore golden = new GoldenStore(
                    crashed.list().stream().collect(toMap(name -> name, crashed::contents)),
                    GoldenStore.listingOf(store));
            golden.write("format-" + DataHeader.FORMAT_VERSION + (encrypted ? GoldenStore.ENCRYPTED : ""));
        }
    }

    private static void fill(PioStore store) {
        store.tree("empty");
        PioTree sessions = store.tree("sessions", TreeOptions.defaults().withTimeToLive(Duration.ofDays(1)));
        IntStream.range(0, 100).forEach(i -> sessions.put(key(i), value(i, i == 7 ? 9000 : 40)));
        try (BulkLoader loader = store.tree("numbers").bulkLoader()) {
            for (int i = 0; i < 1000; i++) {
                loader.add(key(i), value(i, 20 + i % 20));
            }
            loader.commit();
        }
        for (String name : List.of("dropped", "cut", "with a buffer")) {
            try (BulkLoader loader = store.tree(name).bulkLoader()) {
                IntStream.range(0, 2000).forEach(i -> loader.add(key(i), value(0, 20)));
                loader.commit();
            }
        }
        for (int length : new int[] {0, 1, 127, 128, 2048, 65_536}) {
            store.tree("clés").put(value(0xff, length), value(length, Math.min(length, 2048)));
        }
        int[] lengths = {8192, 8193, 70_000};
        for (int i = 0; i < lengths.length; i++) {
            store.tree("values").put(key(i), value(i, lengths[i]));
        }
    }

    /** So few changes to each leaf that they are appended to it. */
    private static void touchLeaves(PioStore store, int from, int stride) {
        for (int i = from; i < 990; i += stride) {
            store.tree("numbers").put(key(i), value(from, 3));
            store.tree("numbers").delete(key(i + 5L));
        }
    }

    /** By then one flush has ended, and the next has left garbage in live bytes. */
    private SimulatedDisk powerLossInTheSecondFlush(PioStore store) {
        List<SimulatedDisk> crashes = new ArrayList<>();
        long flushes = store.statistics().flushes();
        disk.observe(io -> {
            if (io.equals(new Io(Io.Type.SYNC, Fixtures.DATA))
                    && store.statistics().flushes() > flushes) {
                crashes.add(disk.afterWorstPowerLoss());
            }
            return Fault.NONE;
        });
        Fixtures.flushToLeaves(store);
        disk.observe(io -> Fault.NONE);
        return crashes.get(0);
    }

    // One byte repeated, to keep the zip file small.
    private static byte[] value(int fill, int length) {
        byte[] value = new byte[length];
        Arrays.fill(value, (byte) fill);
        return value;
    }
}
