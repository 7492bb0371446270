package io.piotree;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piotree.engine.admin.StoreDirectory;
import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Runs a history on a simulated disk, and crashes it at its I/O operations. Each crash state is recovered and checked;
 * that recovery can be crashed in turn, and so can the writes that follow it. A seed replays exactly.
 */
final class CrashSimulation {
    private static final int KEYS = 150;

    /** A store's parameters and its device's. */
    record Setup(Durability durability, boolean packed, int alignment, int tearUnit, StoreOptions options) {
        static Setup of(Durability durability, boolean packed, int alignment, int tearUnit) {
            // A run that starts on a fresh unit needs a leaf of several.
            StoreOptions options = Fixtures.TINY
                    .withDurability(durability)
                    .withPackedAppends(packed)
                    .withOpqSize(4096)
                    .withLeafSize(packed ? 640 : 3 * tearUnit);
            return new Setup(durability, packed, alignment, tearUnit, options);
        }

        static Setup random(SplittableRandom random) {
            int tearUnit = random.nextBoolean() ? 512 : 4096;
            Setup base = of(
                    List.of(Durability.values()).get(random.nextInt(3)),
                    random.nextInt(3) > 0,
                    random.nextBoolean() ? 512 : tearUnit,
                    tearUnit);
            StoreOptions options = base.options
                    .withOpqSize(4096L << random.nextInt(3))
                    .withBcnt(5 << random.nextInt(6))
                    .withPioMax(1 << random.nextInt(5));
            if (base.packed) {
                options = options.withLeafSize(256 << random.nextInt(5));
            }
            Setup setup = new Setup(base.durability, base.packed, base.alignment, tearUnit, options);
            Setup fed = random.nextInt(3) > 0 ? setup : setup.keepingChanges(random.nextBoolean() ? 1 << 30 : 16 << 10);
            Setup sized = random.nextInt(8) == 0 ? fed.loggingLargeValues() : fed;
            return random.nextInt(4) == 0 ? sized.encrypted() : sized;
        }

        Setup encrypted() {
            return new Setup(durability, packed, alignment, tearUnit, options.withEncryptionKey(Fixtures.KEY));
        }

        Setup keepingChanges(long bytes) {
            return new Setup(durability, packed, alignment, tearUnit, options.withChangeRetention(bytes));
        }

        /** With an OPQ that holds enough of them for that to pay. */
        Setup loggingLargeValues() {
            return new Setup(
                    durability,
                    packed,
                    alignment,
                    tearUnit,
                    options.withOpqSize(448 << 10).withLogSize(1 << 20));
        }
    }

    /** What some simulations did, so that a test can tell that they did what it meant them to. */
    static final class Tally {
        long states;
        long duringRecovery;
        long faults;
        long readOnly;
        long beyondMending;
        long feedsReplayed;
        long feedsExpired;
        final Map<Counter, Long> counts = new EnumMap<>(Counter.class);

        long count(Counter counter) {
            return counts.getOrDefault(counter, 0L);
        }
    }

    private enum Ending {
        KILL,
        POWER_LOSS,
        WORST_POWER_LOSS
    }

    private record Crash(SimulatedDisk disk, Promises promises, String where) {
        Crash then(Ending ending, String at) {
            String path = where + ", then " + ending + " at " + at;
            return switch (ending) {
                case KILL -> new Crash(disk.afterKill(), promises.afterKill(), path);
                case POWER_LOSS -> new Crash(disk.afterPowerLoss(), promises.afterPowerLoss(), path);
                case WORST_POWER_LOSS -> new Crash(disk.afterWorstPowerLoss(), promises.afterPowerLoss(), path);
            };
        }

        Crash copy() {
            return new Crash(disk.afterKill(), promises.afterKill(), where);
        }
    }

    private final Setup setup;
    private final SplittableRandom random;
    private final Tally tally;

    CrashSimulation(Setup setup, long seed, Tally tally) {
        this.setup = setup;
        this.random = new SplittableRandom(seed);
        this.tally = tally;
    }

    /** One long history in several lives, each ended by a crash. A third of the seeds also have a failing disk. */
    static void runSeed(long seed, Tally tally) {
        Setup setup = Setup.random(new SplittableRandom(seed));
        try {
            new CrashSimulation(setup, seed, tally).runAtRandom(seed % 3 == 1, seed % 3 == 2);
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("seed " + seed + " failed, with " + setup, e);
        }
    }

    /** Crashes the script at every write, sync, growth and directory operation, creation included. */
    void runAtEveryIo(Consumer<Script> script) {
        Life life = new Life(newDisk(), 1);
        life.run(script);
        life.crashes.forEach(crash -> recover(crash, 2));
    }

    /**
     * Ends the script before every sync, when the most is at stake, by a kill and by the worst power loss. Each
     * recovery is followed by each sequel, and both meet the worst power loss before every sync of theirs.
     */
    void runAtEverySync(Consumer<Script> script, List<Consumer<Script>> sequels) {
        for (Crash crash : crashesAtSyncs(newDisk(), script, Ending.KILL, Ending.WORST_POWER_LOSS)) {
            for (Consumer<Script> sequel : sequels) {
                crashesAtSyncs(crash.copy(), sequel, Ending.WORST_POWER_LOSS).forEach(next -> recover(next, 0));
            }
        }
    }

    private List<Crash> crashesAtSyncs(Crash start, Consumer<Script> script, Ending... endings) {
        Life life = new Life(start, 0);
        life.atEverySync = List.of(endings);
        life.atTheEnd = List.of(endings);
        life.run(script);
        return life.crashes;
    }

    /** Makes the script's operation of this number fail. Returns false if it has fewer. */
    boolean runWithFault(int number, Fault fault, Consumer<Script> script) {
        Life life = new Life(newDisk(), 0);
        life.faults = () -> life.operations == number ? fault : Fault.NONE;
        life.run(script);
        life.crashes.forEach(crash -> recover(crash, 0));
        return life.operations >= number;
    }

    private void runAtRandom(boolean diskFails, boolean diskFills) {
        Crash start = newDisk();
        for (int lives = 0; lives < 6; lives++) {
            Life life = new Life(start, 0.006);
            life.interleaves = !diskFails && !diskFills;
            if (diskFails) {
                Fault[] loud = {Fault.EIO, Fault.ENOSPC, Fault.SHORT};
                life.faults = () -> random.nextInt(250) == 0 ? loud[random.nextInt(loud.length)] : Fault.NONE;
            }
            life.run(script -> {
                for (int i = random.nextInt(250); i > 0; i--) {
                    life.attemptAndMend(() -> script.randomAction(KEYS, diskFills));
                }
                if (random.nextInt(4) == 0) {
                    script.close();
                }
            });
            start = life.crashes.remove(Math.max(0, life.crashes.size() - 1 - random.nextInt(6)));
            life.crashes.forEach(crash -> recover(crash, 2));
        }
        recover(start, 0);
    }

    /** Recovers and checks a crash state; and to this depth, crashes that again, with or without writing on. */
    private void recover(Crash crash, int depth) {
        boolean again = depth > 0 && random.nextInt(4) == 0;
        Life life = new Life(crash, again ? 0.08 : 0);
        life.run(script -> {
            for (int i = again ? random.nextInt(40) : 0; i > 0; i--) {
                life.attempt(() -> script.randomAction(KEYS, false));
            }
        });
        if (again) {
            life.crashes.forEach(next -> recover(next, depth - 1));
        }
    }

    private Crash newDisk() {
        return new Crash(new SimulatedDisk(random.nextLong(), setup.alignment, setup.tearUnit), new Promises(), "new");
    }

    /** One process: it opens the store, runs a script, and leaves the crash states that it passed through. */
    private final class Life implements SimulatedDisk.Observer {
        final List<Crash> crashes = new ArrayList<>();
        Supplier<Fault> faults = () -> Fault.NONE;
        List<Ending> atEverySync = List.of();
        List<Ending> atTheEnd = List.of(Ending.POWER_LOSS, Ending.KILL);
        boolean interleaves;
        int operations;

        private final Crash start;
        private final Promises promises;
        private final double crashRate;
        private PioStore store;
        private Script script;
        private boolean faulted;
        private boolean mayHaveLostValues;
        private boolean beyondMending;
        private boolean checking;

        Life(Crash start, double crashRate) {
            this.start = start;
            this.promises = start.promises();
            this.crashRate = crashRate;
        }

        void run(Consumer<Script> history) {
            start.disk().observe(this);
            try {
                attempt(() -> live(history));
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("after " + start.where() + ", at operation " + operations, e);
            }
            // The disk must not keep the store, with its buffers, reachable.
            start.disk().observe(io -> Fault.NONE);
            atTheEnd.forEach(ending -> crash(ending, "the end"));
        }

        private void live(Consumer<Script> history) {
            if (!start.where().equals("new") && start.disk().list().contains(Fixtures.DATA) && random.nextInt(8) == 0) {
                try (PioStore readOnly =
                        Fixtures.stepped(start.disk().afterKill().readOnly(), setup.options)) {
                    check(readOnly, promises.afterKill()::recovered);
                    if (start.disk().list().contains(StoreDirectory.FOLLOWERS)) {
                        try (PioStore follower =
                                Fixtures.follower(start.disk().afterKill().readOnly(), setup.options)) {
                            check(follower, found -> assertThat(found).matches(Contents.of(readOnly)::sameAs));
                        }
                    }
                }
                tally.readOnly++;
            }
            TestClock clock = new TestClock();
            store = Fixtures.stepped(start.disk(), setup.options.withClock(clock));
            check(store, promises::recovered);
            checkFeed();
            tally.states += start.where().equals("new") ? 0 : 1;
            script = new Script(store, start.disk(), promises, setup.durability, random, 0).by(clock);
            boolean failed = !attemptAndMend(() -> history.accept(script));
            if (isOpen(store)) {
                checkOpenStore(promises::seen);
                if (failed) {
                    attemptAndMend(() -> script.put(0, 1, 9000));
                    attempt(script::close);
                }
            }
            for (Counter counter : Counter.values()) {
                tally.counts.merge(counter, Fixtures.count(store, counter), Long::sum);
            }
        }

        /** Played from its start, the feed must give exactly what was recovered. */
        private void checkFeed() {
            if (store.engine().settings().changeRetention() <= 0 || faulted) {
                return;
            }
            checking = true;
            try (ChangeFeed feed = store.changes(0)) {
                Replica replica = new Replica(Merger.APPEND);
                replica.follow(feed);
                long now = store.statistics().ownTime().orElseThrow().toEpochMilli();
                try (Snapshot snapshot = store.snapshot()) {
                    for (int tree = 0; tree < Contents.TREES; tree++) {
                        Fixtures.assertHolds(
                                snapshot.tree(Contents.name(0, tree)), replica.live(Contents.name(0, tree), now));
                    }
                }
                tally.feedsReplayed++;
            } catch (ReaderExpiredException e) {
                tally.feedsExpired++;
            } finally {
                checking = false;
            }
        }

        /** After a fault the store must go on being read, and then take writes again with nothing lost. */
        boolean attemptAndMend(Runnable action) {
            if (attempt(action)) {
                return true;
            }
            if (faulted && !beyondMending && isOpen(store)) {
                checkOpenStore(promises::seen);
                mend();
            }
            return false;
        }

        private void mend() {
            for (int tries = 0; tries < 20; tries++) {
                Throwable refusal = catchThrowable(store::sync);
                if (refusal == null) {
                    checkOpenStore(promises::mended);
                    return;
                } else if (refusal.getMessage().contains("until it is reopened")) {
                    assertThat(mayHaveLostValues).as(refusal.toString()).isTrue();
                    beyondMending = true;
                    tally.beyondMending++;
                    return;
                }
            }
            store.sync();
            throw new AssertionError("the store took too many tries to mend");
        }

        private void checkOpenStore(Consumer<Contents> judge) {
            checking = true;
            try {
                judge.accept(Contents.of(store));
                script.checkSnapshots();
                store.verify();
            } catch (CorruptionException e) {
                if (!mayHaveLostValues || !e.getMessage().contains("a value of")) {
                    throw e;
                }
            } finally {
                checking = false;
            }
        }

        /** Returns false if it failed in a way that the disk has given cause for. */
        boolean attempt(Runnable action) {
            try {
                action.run();
                return true;
            } catch (StoreException e) {
                if ((e instanceof CorruptionException && !beyondMending)
                        || !(faulted || e instanceof DiskFullException)) {
                    throw e;
                }
                return false;
            }
        }

        private void check(PioStore store, Consumer<Contents> judge) {
            checking = true;
            judge.accept(Contents.of(store));
            store.verify();
            checking = false;
        }

        @Override
        public Fault before(Io io) {
            if (checking) {
                return Fault.NONE;
            }
            operations++;
            // A read changes nothing, so a crash there is the same as at the next operation.
            if (io.type() != Io.Type.READ && random.nextDouble() < crashRate * (io.type() == Io.Type.SYNC ? 3 : 1)) {
                crash(random.nextInt(4) > 0 ? Ending.POWER_LOSS : Ending.KILL, io.toString());
                tally.duringRecovery += script == null && !start.where().equals("new") ? 1 : 0;
            }
            if (io.type() == Io.Type.SYNC || io.type() == Io.Type.DIRECTORY) {
                atEverySync.forEach(ending -> crash(ending, io.toString()));
            }
            if (interleaves && script != null && io.file().equals(Fixtures.DATA) && random.nextInt(8) == 0) {
                script.writeDuringFlush(KEYS);
            }
            Fault fault = faults.get();
            faulted |= fault == Fault.EIO || fault == Fault.ENOSPC;
            if (io.type() == Io.Type.SYNC && (fault == Fault.EIO || fault == Fault.ENOSPC)) {
                promises.syncFailed();
                mayHaveLostValues |= io.file().equals(Fixtures.DATA) && setup.durability != Durability.SYNC;
            }
            tally.faults += fault == Fault.NONE ? 0 : 1;
            return fault;
        }

        private void crash(Ending ending, String at) {
            crashes.add(start.then(ending, operations + " " + at));
        }

        private static boolean isOpen(PioStore store) {
            try {
                store.treeNames();
                return true;
            } catch (IllegalStateException closed) {
                return false;
            }
        }
    }
}
