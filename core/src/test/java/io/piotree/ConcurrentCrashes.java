package io.piotree;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.CrashSimulation.Setup;
import io.piotree.schedule.ScheduledClasses;
import io.piotree.schedule.Scheduler;
import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/**
 * The crash simulation with writers, readers, a follower and flushes on threads of their own. The {@link Scheduler}
 * interleaves them at every lock and every I/O, so a seed replays exactly.
 *
 * <p>Each writer follows a {@link Script} on its own trees, and all share a {@link Ledger}. What a reader or a recovery
 * finds must be the whole store as it was at one moment.
 */
final class ConcurrentCrashes {
    private static final int WRITERS = 3;
    private static final int READERS = 2;
    private static final int KEYS = 150;

    /** The store as it was found, which must be as it was at some moment in this time. */
    private record Sight(long from, long to, List<Contents> trees) {}

    /** The moment that it recovers to may lie from {@code from} on, and it shows at least so many transfers. */
    private record Crash(SimulatedDisk disk, List<Promises> promises, long from, long to, long transfers) {}

    private final SplittableRandom random;
    private final Setup setup;
    private final SimulatedDisk disk;
    private final PioStore store;
    private final List<Promises> promises = new ArrayList<>();
    private final List<Timeline> timelines = new ArrayList<>();
    private final List<Sight> sights = new ArrayList<>();
    private final List<Crash> crashes = new ArrayList<>();
    private final Map<String, Long> tally = new TreeMap<>();
    private long clock;
    private int writing = WRITERS;
    private long transfers;
    private long transfersSeen;

    // As they were when the latest sync to have returned began.
    private long syncedAt;
    private long syncedTransfers;

    private ConcurrentCrashes(long seed) {
        random = new SplittableRandom(seed);
        setup = Setup.random(random);
        disk = new SimulatedDisk(seed, setup.alignment(), setup.tearUnit());
        store = Fixtures.stepped(disk, setup.options());
    }

    /** Returns the counts of "states", "switches", "conflicts" and "sights", and the store's own by their names. */
    static Map<String, Long> runSeed(long seed) {
        try {
            return ScheduledClasses.<LongFunction<Map<String, Long>>>instanceOf(Start.class)
                    .apply(seed);
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("seed " + seed + " failed, on several threads", e);
        }
    }

    static final class Start implements LongFunction<Map<String, Long>> {
        @Override
        public Map<String, Long> apply(long seed) {
            return new ConcurrentCrashes(seed).run();
        }
    }

    private Map<String, Long> run() {
        List<Runnable> threads = new ArrayList<>(List.of(this::flush));
        for (int i = 0; i < WRITERS; i++) {
            int writer = i;
            promises.add(new Promises());
            timelines.add(new Timeline(Contents.EMPTY));
            threads.add(() -> write(writer));
        }
        IntStream.range(0, READERS).forEach(reader -> threads.add(this::read));
        threads.add(this::follow);
        disk.observe(this::before);
        count("switches", new Scheduler(random.nextLong(), 2 << random.nextInt(6)).run(threads));
        disk.observe(io -> Fault.NONE);

        look();
        assertThat(transfersSeen).isEqualTo(transfers);
        store.verify();
        for (Counter counter : Counter.values()) {
            count(counter.name(), Fixtures.count(store, counter));
        }
        store.close();
        crashes.forEach(this::recover);
        for (Sight sight : sights) {
            assertThat(Timeline.agree(timelines, sight.trees, sight.from, sight.to))
                    .as("%s is of one moment", sight)
                    .isTrue();
        }
        count("states", crashes.size());
        count("sights", sights.size());
        return tally;
    }

    private void write(int writer) {
        Script script = new Script(store, disk, promises.get(writer), setup.durability(), random, writer);
        for (int left = 40 + random.nextInt(80); left > 0; left--) {
            long begun = ++clock;
            int roll = random.nextInt(20);
            if (roll < 3) {
                transfer();
            } else if (roll < 4) {
                long before = transfers;
                script.sync();
                syncedAt = Math.max(syncedAt, begun);
                syncedTransfers = Math.max(syncedTransfers, before);
            } else {
                script.randomAction(KEYS, false);
            }
            timelines.get(writer).add(begun, ++clock, promises.get(writer).current());
            script.checkGet(random.nextInt(Contents.TREES), random.nextInt(KEYS));
        }
        script.checkSnapshots();
        writing--;
    }

    private void transfer() {
        if (Ledger.transfer(store, random)) {
            transfers++;
        } else {
            count("conflicts", 1);
        }
    }

    private void read() {
        while (pause(30)) {
            look();
        }
    }

    private void look() {
        long from = clock;
        long least = Math.max(transfers, transfersSeen);
        try (Snapshot snapshot = store.snapshot()) {
            long to = clock;
            long seen = Ledger.audit(snapshot);
            assertThat(seen).as("transfers that a reader sees").isGreaterThanOrEqualTo(least);
            transfersSeen = Math.max(transfersSeen, seen);
            sights.add(new Sight(from, to, treesOf(snapshot)));
        }
    }

    /** It may show writes that are under way, but lacks none that had left the writer's process. */
    private void follow() {
        while (pause(30)) {
            try (PioStore follower = Fixtures.follower(disk, setup.options());
                    Snapshot first = follower.snapshot()) {
                List<Contents> then = treesOf(first);
                for (int left = random.nextInt(40); left > 0 && pause(random.nextInt(8) == 0 ? 100 : 6); left--) {
                    boolean isWritten = setup.durability() != Durability.DEFERRED;
                    long from = isWritten ? clock : syncedAt;
                    long least = isWritten ? transfers : syncedTransfers;
                    try (Snapshot snapshot = Fixtures.caughtUp(follower).snapshot()) {
                        long to = clock;
                        assertThat(Ledger.audit(snapshot))
                                .as("transfers that a follower sees")
                                .isGreaterThanOrEqualTo(least);
                        sights.add(new Sight(from, to, treesOf(snapshot)));
                    }
                    count("followed", 1);
                }
                follower.verify();
                List<Contents> still = treesOf(first);
                assertThat(IntStream.range(0, WRITERS))
                        .allMatch(writer -> still.get(writer).sameAs(then.get(writer)));
            }
        }
    }

    private void flush() {
        while (pause(8)) {
            Fixtures.stepUntilIdle(store);
        }
    }

    /** Waits for up to so many ticks of the clock, and returns false once the writers have ended. */
    private boolean pause(int ticks) {
        long until = clock + 1 + random.nextInt(ticks);
        Scheduler.await(() -> clock >= until || writing == 0);
        return writing > 0;
    }

    private Fault before(Io io) {
        Scheduler.preempt();
        if (io.type() != Io.Type.READ && random.nextInt(io.type() == Io.Type.SYNC ? 20 : 60) == 0) {
            crash(random.nextInt(4) == 0);
        }
        return Fault.NONE;
    }

    private void crash(boolean kill) {
        boolean keepsAll = setup.durability() == Durability.SYNC || (kill && setup.durability() == Durability.BUFFERED);
        crashes.add(new Crash(
                kill ? disk.afterKill() : disk.afterPowerLoss(),
                promises.stream()
                        .map(kill ? Promises::afterKill : Promises::afterPowerLoss)
                        .toList(),
                keepsAll ? clock : syncedAt,
                clock,
                keepsAll ? Math.max(transfers, transfersSeen) : syncedTransfers));
    }

    private void recover(Crash crash) {
        try (PioStore recovered = Fixtures.stepped(crash.disk, setup.options());
                Snapshot snapshot = recovered.snapshot()) {
            List<Contents> found = treesOf(snapshot);
            for (int writer = 0; writer < WRITERS; writer++) {
                crash.promises.get(writer).recovered(found.get(writer));
            }
            assertThat(Ledger.audit(snapshot)).as("transfers recovered").isGreaterThanOrEqualTo(crash.transfers);
            sights.add(new Sight(crash.from, crash.to, found));
            recovered.verify();
        }
    }

    private static List<Contents> treesOf(Snapshot snapshot) {
        return IntStream.range(0, WRITERS)
                .mapToObj(writer -> Contents.of(snapshot, writer))
                .toList();
    }

    private void count(String name, long count) {
        tally.merge(name, count, Long::sum);
    }
}
