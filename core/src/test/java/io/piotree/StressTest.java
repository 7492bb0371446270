package io.piotree;

import static io.piotree.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.engine.config.Background;
import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Threads with a tree each mix range deletes, large values, drops, compaction and snapshots, under background flushes,
 * faults, a disk that fills, and power losses. A seed fixes the calls and the kinds of fault, but not the schedule.
 */
@Timeout(60)
class StressTest {
    private static final int THREADS = 3;
    private static final int KEYS = 900;
    private static final int STEPS = 250;

    /** A disk after power loss, and for each thread the states that it may hold. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    private record Crash(SimulatedDisk disk, int[] durable) {}

    private final List<Client> clients = new ArrayList<>();
    private final Queue<Crash> crashes = new ConcurrentLinkedQueue<>();
    private PioStore store;
    private SimulatedDisk disk;
    private Durability durability;
    private boolean fills;

    static LongStream seeds() {
        long first = Long.getLong("seed", 0);
        return LongStream.range(first, first + Long.getLong("seeds", 12));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyTreeFollowsItsModel(long seed) throws Exception {
        durability = List.of(Durability.values()).get((int) (seed % 3));
        boolean writesFail = seed / 3 % 4 == 1 || seed / 3 % 4 == 2;
        boolean readsFail = seed / 3 % 4 == 2;
        fills = seed / 3 % 4 == 3;
        StoreOptions options = Fixtures.TINY
                .withDurability(durability)
                .withOpqSize(32 << 10)
                .withLeafSize(1024)
                .withBcnt(200)
                .withChangeRetention(seed % 2 * (32 << 10));
        disk = new SimulatedDisk(seed, 512, 4096);
        store = PioStore.open(disk, options.settings(Background.SHARED));
        for (int i = 0; i < THREADS; i++) {
            clients.add(new Client("t" + i, new SplittableRandom(seed * THREADS + i)));
        }
        if (fills) {
            disk.setCapacity(disk.usedBytes() + (1200 << 10));
        }
        AtomicLong ios = new AtomicLong(seed << 32);
        disk.observe(io -> {
            SplittableRandom random = new SplittableRandom(ios.incrementAndGet());
            if (io.type() == Io.Type.READ) {
                return readsFail && random.nextInt(300) == 0 ? Fault.EIO : Fault.NONE;
            }
            if (random.nextInt(io.type() == Io.Type.SYNC ? 150 : 1500) == 0 && crashes.size() < 25) {
                int[] durable =
                        clients.stream().mapToInt(client -> client.durable).toArray();
                crashes.add(new Crash(disk.afterPowerLoss(), durable));
            }
            // That can lose a large value that was acknowledged, which no mend cures.
            boolean fatal = durability != Durability.SYNC && io.equals(new Io(Io.Type.SYNC, Fixtures.DATA));
            int odds = io.type() == Io.Type.SYNC ? 60 : 600;
            return writesFail && !fatal && random.nextInt(odds) == 0 ? Fault.EIO : Fault.NONE;
        });
        try {
            Threads.run(THREADS, thread -> clients.get(thread).run());
            disk.observe(io -> Fault.NONE);
            disk.setCapacity(Long.MAX_VALUE);
            clients.get(0).retrying(store::checkpoint);
            store.verify();
            assertThat(Fixtures.count(store, Counter.EXCISIONS)).isZero();
        } finally {
            disk.observe(io -> Fault.NONE);
            store.close();
        }
        crashes.add(new Crash(
                disk.afterWorstPowerLoss(),
                clients.stream().mapToInt(client -> client.history.size() - 1).toArray()));
        for (Crash crash : crashes) {
            try (PioStore recovered = Fixtures.stepped(crash.disk(), options)) {
                for (int i = 0; i < THREADS; i++) {
                    Client client = clients.get(i);
                    NavigableMap<Long, Long> found = recovered.treeNames().contains(client.name)
                            ? read(recovered.tree(client.name))
                            : new TreeMap<>();
                    assertThat(client.history.lastIndexOf(found))
                            .as("the state after a crash")
                            .isGreaterThanOrEqualTo(crash.durable()[i]);
                }
                recovered.verify();
            }
        }
    }

    private static byte[] valueOf(long stamp) {
        byte[] value = Fixtures.value(stamp, stamp % 40 == 0 ? 9000 : 20);
        ByteBuffer.wrap(value).putLong(stamp);
        return value;
    }

    private static Long stampOf(byte[] value) {
        if (value == null) {
            return null;
        }
        long stamp = ByteBuffer.wrap(value).getLong();
        assertThat(Arrays.equals(value, valueOf(stamp))).isTrue();
        return stamp;
    }

    private static NavigableMap<Long, Long> read(TreeView tree) {
        NavigableMap<Long, Long> found = new TreeMap<>();
        Fixtures.contents(tree).forEach((key, value) -> found.put(Fixtures.number(key), stampOf(value)));
        return found;
    }

    private final class Client {
        final String name;
        final SplittableRandom random;
        final List<NavigableMap<Long, Long>> history = new ArrayList<>(List.of(new TreeMap<>()));
        volatile int durable;
        NavigableMap<Long, Long> model = new TreeMap<>();
        PioTree tree;
        Snapshot snapshot;
        NavigableMap<Long, Long> atSnapshot;
        long stamp;

        Client(String name, SplittableRandom random) {
            this.name = name;
            this.random = random;
            this.tree = store.tree(name);
        }

        void run() {
            for (int i = 0; i < STEPS; i++) {
                step();
            }
            if (snapshot != null) {
                snapshot.close();
            }
        }

        void step() {
            NavigableMap<Long, Long> next = new TreeMap<>(model);
            int choice = random.nextInt(100);
            long low = random.nextInt(KEYS);
            if (choice < 60) {
                WriteBatch batch = new WriteBatch();
                for (int left = 1 + random.nextInt(60); left > 0; left--) {
                    long key = random.nextInt(KEYS);
                    if (choice < 6 || random.nextInt(8) == 0) {
                        batch.delete(tree, key(key));
                        next.remove(key);
                    } else {
                        batch.put(tree, key(key), valueOf(++stamp));
                        next.put(key, stamp);
                    }
                }
                change(next, () -> store.write(batch));
            } else if (choice < 66) {
                long high = low + 1 + random.nextInt(KEYS / 2);
                next.subMap(low, high).clear();
                change(next, () -> tree.deleteRange(KeyRange.between(key(low), key(high))));
            } else if (choice < 67) {
                change(new TreeMap<>(), () -> store.dropTree(name));
            } else if (choice < 70) {
                try {
                    List<Runnable> chores = List.of(store::checkpoint, store::verify, compaction());
                    chores.get(choice - 67).run();
                } catch (StoreException e) {
                    check(e);
                }
            } else if (choice < 73) {
                retrying(store::sync);
                durable = history.size() - 1;
            } else if (choice < 80) {
                useSnapshot();
            } else if (choice < 85) {
                retrying(() -> assertThat(read(tree)).isEqualTo(model));
            } else {
                for (long key = low; key < low + 30; key++) {
                    long asked = key;
                    retrying(() -> assertThat(stampOf(tree.get(key(asked)))).isEqualTo(model.get(asked)));
                }
            }
        }

        /** With a snapshot open it would wait for seconds. */
        Runnable compaction() {
            return clients.stream().allMatch(client -> client.snapshot == null) ? store::compact : () -> {};
        }

        void useSnapshot() {
            if (snapshot == null) {
                if (random.nextInt(4) == 0) {
                    snapshot = store.snapshot();
                    atSnapshot = model;
                }
                return;
            }
            retrying(() -> assertThat(read(snapshot.tree(name))).isEqualTo(atSnapshot));
            snapshot.close();
            snapshot = null;
        }

        void change(NavigableMap<Long, Long> next, Runnable write) {
            NavigableMap<Long, Long> before = model;
            history.add(next);
            try {
                write.run();
                model = next;
                retrying(() -> tree = store.tree(name));
                durable = durability == Durability.SYNC ? history.size() - 1 : durable;
            } catch (DiskFullException e) {
                check(e);
                history.set(history.size() - 1, before);
            } catch (StoreException e) {
                check(e);
                // Two, since the first may have begun before the failure was noted.
                retrying(store::sync);
                retrying(store::sync);
                retrying(() -> tree = store.tree(name));
                retrying(() -> model = read(tree));
                assertThat(model).as("after a write that failed").isIn(before, next);
                history.add(model);
            }
        }

        void retrying(Runnable call) {
            for (int tries = 0; ; tries++) {
                try {
                    call.run();
                    return;
                } catch (StoreException e) {
                    check(e);
                    if (tries == 200) {
                        throw e;
                    }
                }
            }
        }

        void check(StoreException e) {
            if (e instanceof CorruptionException || (e instanceof DiskFullException && !fills)) {
                throw e;
            }
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (!(cause instanceof StoreException || cause instanceof IOException)) {
                    throw e;
                }
            }
        }
    }
}
