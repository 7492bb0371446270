package io.piotree;

import static io.piotree.Fixtures.count;
import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import io.piotree.cache.Item;
import io.piotree.cache.SlabCache;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryList;
import io.piotree.io.os.Jna;
import io.piotree.io.os.Linux;
import io.piotree.io.os.Slab;
import io.piotree.recovery.Operation.Kind;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import io.piotree.tree.node.NodeCache;
import io.piotree.tree.node.Run;
import io.piotree.tree.node.SegmentRef;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** With no budget given a store caches in memory that the kernel can take back; with one, in that alone. */
@Timeout(300)
class SpareMemoryTest {
    private static final int MADV_PAGEOUT = 21;
    private static final int ENTRIES = 24_000;
    private static final int VALUE = 1000;

    @BeforeEach
    void needsAKernelThatBorrows() throws IOException {
        Jna.loadIfPossible();
        assumeTrue(Slab.canLend());
    }

    @Test
    void onlyAStoreWithNoBudgetHasAny() {
        for (StoreOptions options : List.of(
                StoreOptions.defaults().withMemoryBudget(64 << 20),
                StoreOptions.defaults().withMemoryBudget(MemoryBudget.of(64 << 20)))) {
            try (PioStore store = stepped(new SimulatedDisk(), options)) {
                Fixtures.load(store.tree("t"), 1000, VALUE);
                assertThat(store.statistics().spareBytes()).isZero();
            }
        }
        try (PioStore store = stepped(new SimulatedDisk(), StoreOptions.defaults())) {
            Fixtures.load(store.tree("t"), 1000, VALUE);
            assertThat(store.statistics().spareBytes()).isGreaterThan(1000 * VALUE);
        }
    }

    @Test
    void storesThatShareItKeepTheirSegmentsApart() {
        StoreOptions options = Fixtures.SMALL.withMemoryBudget(MemoryBudget.plusSpareMemory(1 << 20));
        try (PioStore kept = stepped(new SimulatedDisk(), options)) {
            Fixtures.load(kept.tree("t"), 1000, VALUE);
            for (int length : new int[] {VALUE - 1, VALUE + 1}) {
                try (PioStore other = stepped(new SimulatedDisk(), options)) {
                    assertThat(other.statistics().spareBytes()).isZero();
                    readAll(Fixtures.load(other.tree("t"), 1000, length), 1000, length);
                    readAll(kept.tree("t"), 1000, VALUE);
                }
            }
        }
    }

    @Test
    void whatTheKernelTakesOfASegmentIsNoticed() {
        SlabCache spare = SlabCache.inSpareMemory(() -> Long.MAX_VALUE);
        NodeCache cache = new NodeCache(SlabCache.within(0, () -> 0), spare, 0, () -> 0);
        EntryList entries = new EntryList();
        entries.add(Kind.PUT, key(1), value(1, 8000));
        byte[] bytes = Run.encode(entries, 0, 1, 0, 0);
        SegmentRef ref = new SegmentRef(0, 0, 0, bytes.length, Run.chain(0, bytes, 0, bytes.length));
        cache.put(ref, bytes);
        assertThat(cache.get(ref)).isEqualTo(bytes);
        Item item = spare.peek(0, 0);
        item.bytes().put(item.start() + 2000, new byte[4096]);
        assertThat(cache.get(ref)).isNull();
        assertThat(cache.find(ref, key(1), new Entry(), true)).isEqualTo(NodeCache.Answer.NOT_CACHED);
        spare.clear();
    }

    @Test
    void aNewHotSetGetsIntoTheBudgetThoughThatIsFull() {
        StoreOptions options = Fixtures.SMALL.withMemoryBudget(MemoryBudget.plusSpareMemory(2 << 20));
        try (PioStore store = stepped(new SimulatedDisk(), options)) {
            PioTree tree = Fixtures.load(store.tree("t"), 4000, VALUE);
            readAll(tree, 4000, VALUE);
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long before = 0;
            for (int i = 0; i < 40_000; i++) {
                before = i == 30_000 ? threads.getCurrentThreadAllocatedBytes() : before;
                tree.get(key(2000 + i % 40 * 47));
            }
            // A segment in spare memory would be copied whole.
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(10_000 * 4096L);
        }
    }

    @Test
    void whatTheKernelTakesIsReadAgainInBatchesEvenDuringReads(@TempDir Path directory) throws Exception {
        try (ChildJvm child = new ChildJvm(List.of(), Squeezed.class, directory)) {
            assertThat(child.finish()).isEqualTo("done");
        }
    }

    private static void readAll(PioTree tree, int entries, int length) {
        for (int first = 0; first < entries; first += 500) {
            List<byte[]> keys = LongStream.range(first, first + 500)
                    .mapToObj(i -> key(i * 7919 % entries))
                    .toList();
            List<byte[]> values = tree.getAll(keys);
            for (int i = 0; i < keys.size(); i++) {
                Fixtures.assertValue(values.get(i), value(Fixtures.number(keys.get(i)), length), keys.get(i));
            }
        }
    }

    /** Has the kernel reclaim the process's lent pages, as it would if it were short of memory. */
    static final class Squeezed {
        public static void main(String[] args) throws Exception {
            StoreOptions options = Fixtures.SMALL.withMemoryBudget(MemoryBudget.plusSpareMemory(2 << 20));
            try (PioStore store = PioStore.open(Path.of(args[0]), options)) {
                PioTree tree = Fixtures.load(store.tree("t"), ENTRIES, VALUE);
                readAll(tree, ENTRIES, VALUE);
                assertThat(store.statistics().reads()).isLessThan(ENTRIES / 8);
                assertThat(reclaim()).isGreaterThan(ENTRIES * VALUE / 2);
                readAll(tree, ENTRIES, VALUE);
                assertThat(store.statistics().reads()).isGreaterThan(ENTRIES / 8);
                assertThat(count(store, Counter.CALLER_READ_ROUNDS))
                        .isLessThan(store.statistics().reads() / 8);

                AtomicBoolean done = new AtomicBoolean();
                Threads.run(2, thread -> {
                    while (thread == 0 && !done.get()) {
                        reclaim();
                    }
                    try {
                        for (int round = 0; thread == 1 && round < 5; round++) {
                            readAll(tree, ENTRIES, VALUE);
                            LongStream.range(0, ENTRIES / 7).forEach(i -> tree.put(key(7 * i), value(7 * i, VALUE)));
                        }
                    } finally {
                        done.set(true);
                    }
                });
                assertThat(store.statistics().spareBytes()).isLessThan(4L * ENTRIES * VALUE);
                store.verify();
            }
            assertThat(reclaim()).isZero();
            System.out.print("done");
        }

        /** Returns how much was lent. */
        private static long reclaim() throws IOException {
            long lent = 0;
            long[] range = {};
            for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
                String[] words = line.split("[- ]+", -1);
                if (!words[0].endsWith(":")) {
                    range = new long[] {Long.parseUnsignedLong(words[0], 16), Long.parseUnsignedLong(words[1], 16)};
                } else if (words[0].equals("LazyFree:") && !words[1].equals("0")) {
                    lent += 1024 * Long.parseLong(words[1]);
                    Linux.call(Jna.load().madvise(), range[0], range[1] - range[0], MADV_PAGEOUT, 0);
                }
            }
            return lent;
        }
    }
}
