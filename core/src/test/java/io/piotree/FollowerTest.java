package io.piotree;

import static io.piotree.Fixtures.caughtUp;
import static io.piotree.Fixtures.checksummed;
import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.CrashSimulation.Setup;
import io.piotree.engine.admin.StoreDirectory;
import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A follower beside a writer on one simulated disk. {@link ConcurrentCrashes} interleaves the two at random. */
class FollowerTest {
    private static final StoreOptions OPTIONS = Fixtures.SMALL
            .withDurability(Durability.BUFFERED)
            .withOpqSize(64 << 10)
            .withLogSize(1 << 20);
    private static final TreeOptions COUNTERS = TreeOptions.defaults().withMerger(Merger.ADD_LONGS);

    private final SimulatedDisk disk = new SimulatedDisk();

    /** The writer's disk fails at a random I/O, for once or until it is opened again. */
    @Test
    void itGoesOnThroughItsWritersFaultsAndRestartsAndKeepsItsSnapshots() {
        long mends = 0;
        for (long seed = 0; seed < 40; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            Setup setup = Setup.random(random);
            SimulatedDisk shared = new SimulatedDisk(seed, setup.alignment(), setup.tearUnit());
            Fixtures.stepped(shared, setup.options()).close();
            Map<Snapshot, Contents> kept = new LinkedHashMap<>();
            try (PioStore follower = Fixtures.follower(shared, setup.options())) {
                for (int life = 0; life < 6; life++) {
                    mends += live(shared, setup, follower, kept, random);
                }
                kept.forEach(
                        (snapshot, then) -> assertThat(Contents.of(snapshot, 0)).matches(then::sameAs));
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("seed " + seed + " failed, with " + setup, e);
            }
            assertThat(shared.openFiles()).isZero();
        }
        assertThat(mends).isGreaterThan(50);
    }

    private static long live(
            SimulatedDisk disk, Setup setup, PioStore follower, Map<Snapshot, Contents> kept, SplittableRandom random) {
        PioStore writer = Fixtures.stepped(disk, setup.options());
        long mends = 0;
        for (int stint = 0; stint < 2; stint++) {
            writer.sync();
            Promises promises = new Promises();
            promises.acknowledged(Contents.of(writer), Durability.SYNC);
            Script script = new Script(writer, disk, promises, setup.durability(), random, 0);
            for (int left = random.nextInt(60); left >= 0; left--) {
                if (random.nextInt(5) == 0) {
                    writer.sync();
                    promises.seen(Contents.of(caughtUp(follower)));
                    if (random.nextInt(5) == 0) {
                        kept.put(follower.snapshot(), promises.current());
                    }
                }
                script.randomAction(150, false);
            }
            script.checkSnapshots();
            mends = Fixtures.count(writer, Counter.MENDS);
            fail(disk, script, follower, random, stint == 1);
        }
        closeAnyhow(writer);
        disk.observe(io -> Fault.NONE);
        return mends;
    }

    /** The follower looks just before the fault, and so may see what a failed sync then takes back. */
    private static void fail(
            SimulatedDisk disk, Script script, PioStore follower, SplittableRandom random, boolean lasts) {
        int[] left = {1 + random.nextInt(20)};
        disk.observe(io -> {
            if (io.type() == Io.Type.READ) {
                return Fault.NONE;
            } else if (--left[0] == 0) {
                caughtUp(follower);
            }
            return left[0] == 0 || (lasts && left[0] < 0) ? Fault.EIO : Fault.NONE;
        });
        try {
            while (left[0] > 0) {
                script.put(0, random.nextInt(150), 200);
                script.step();
                script.sync();
            }
        } catch (StoreException expected) {
            assertThat(left[0]).isNotPositive();
        }
    }

    private static void closeAnyhow(PioStore writer) {
        try {
            writer.close();
        } catch (StoreException unsynced) {
            // As if it had been killed.
        }
    }

    @Test
    void oneThatStandsStillCostsItsWriterOneCopyAndGivesThatBack() {
        try (PioStore writer = Fixtures.stepped(disk, OPTIONS)) {
            PioTree tree = Fixtures.load(writer.tree("tree"), 10_000, 200);
            long oneCopy = writer.statistics().usedDataBytes();
            try (PioStore follower = Fixtures.follower(disk, OPTIONS)) {
                for (int round = 1; round <= 8; round++) {
                    overwrite(tree, round);
                }
                writer.checkpoint();
                assertThat(writer.statistics().usedDataBytes()).isBetween(2 * oneCopy * 9 / 10, 3 * oneCopy);
                assertHoldsRound(follower.tree("tree"), 0);
                assertHoldsRound(caughtUp(follower).tree("tree"), 8);
                writer.checkpoint();
                assertThat(writer.statistics().usedDataBytes()).isLessThan(oneCopy * 3 / 2);
            }
            writer.verify();
        }
    }

    /** Values that end in their own checksum all have the same one, so none of the store's tells them apart. */
    @ParameterizedTest
    @ValueSource(ints = {100, 20_000, 100_000})
    void oneThatHasBeenDismissedGivesNothingOfWhatNowLiesThere(int length) {
        int keys = 2_000_000 / length;
        try (PioStore writer = Fixtures.stepped(disk, OPTIONS)) {
            PioTree tree = writer.tree("tree");
            IntStream.range(0, keys).forEach(i -> tree.put(key(i), Fixtures.checksummed(i, length)));
            writer.checkpoint();
            try (PioStore follower = Fixtures.follower(disk, OPTIONS.withMemoryBudget(32 << 20));
                    Snapshot old = follower.snapshot()) {
                TreeView then = old.tree("tree");
                Fixtures.assertValue(then.get(key(0)), Fixtures.checksummed(0, length), key(0));
                disk.setCapacity(disk.usedBytes() + (1 << 20));
                IntStream.range(0, 5 * keys)
                        .forEach(i -> tree.put(key(i % keys), Fixtures.checksummed(keys + i, length)));
                for (ThrowingCallable read : List.<ThrowingCallable>of(
                        () -> then.get(key(keys / 2)),
                        () -> then.getAll(List.of(key(1), key(keys - 1))),
                        () -> then.getAsync(key(2)).join(),
                        () -> Fixtures.contents(then),
                        follower::verify)) {
                    assertThatThrownBy(read).hasMessageContaining("short of disk");
                }
                Fixtures.assertHolds(caughtUp(follower).tree("tree"), Fixtures.contents(tree));
            }
        }
    }

    @Test
    void itsBackupsAreUnderTheKeyThatTheStoreHasByThen() {
        Generations generations = new Generations(Generations.TINY);
        SecretKey other = new SecretKeySpec(value(2, 16), "AES");
        try (PioStore writer = Fixtures.stepped(disk, OPTIONS.withEncryptionKey(Fixtures.KEY));
                PioStore follower = Fixtures.follower(disk, OPTIONS.withEncryptionKey(Fixtures.KEY))) {
            writer.tree("tree").put(key(1), value(1, 5));
            writer.changeEncryptionKey(other);
            generations.add(caughtUp(follower));
            generations.withKey(other).assertRestores(1, Generations.listingOf(writer));
        }
    }

    @Test
    void onAFullDiskTheWriterTakesItsSpaceBackAndTheFollowerIsTold() {
        try (PioStore writer = Fixtures.stepped(disk, OPTIONS)) {
            PioTree tree = Fixtures.load(writer.tree("tree"), 10_000, 200);
            overwrite(tree, 1);
            try (PioStore follower = Fixtures.follower(disk, OPTIONS);
                    Snapshot old = follower.snapshot()) {
                disk.setCapacity(disk.usedBytes());
                for (int round = 2; round <= 4; round++) {
                    overwrite(tree, round);
                }
                assertThatThrownBy(() -> assertHoldsRound(old.tree("tree"), 1))
                        .isInstanceOf(ReaderExpiredException.class)
                        .hasMessageContaining("short of disk");
                assertHoldsRound(caughtUp(follower).tree("tree"), 4);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 3000, 9000, 40_000})
    void queuedEntriesOfAnyLengthOutlastTheRemovalOfTheirNeighbours(int length) {
        try (PioStore writer = Fixtures.stepped(
                        disk,
                        OPTIONS.withMemoryBudget(32 << 20).withOpqSize(8 << 20).withLogSize(16 << 20));
                PioStore follower = Fixtures.follower(disk, OPTIONS)) {
            PioTree tree = writer.tree("tree");
            IntStream.range(0, 8).forEach(i -> tree.put(key(4L * i), value(i, length)));
            for (int i = 0; i < 8; i++) {
                writer.write(new WriteBatch().deleteRange(tree, KeyRange.between(key(4L * i + 1), key(4L * i + 2))));
                tree.put(key(4L * i + 1), value(i, 10));
            }
            Fixtures.assertHolds(caughtUp(follower).tree("tree"), Fixtures.contents(tree));
        }
    }

    /** It misses flushes or not, and old snapshots cache what later roots have freed. */
    @ParameterizedTest
    @ValueSource(ints = {100, 20_000})
    void whatComesToAnOldPlaceWithAnOldChecksumIsNotReadFromTheCache(int length) {
        for (long seed = 0; seed < 30; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            SimulatedDisk shared = new SimulatedDisk();
            try (PioStore writer = Fixtures.stepped(shared, OPTIONS);
                    PioStore follower = Fixtures.follower(shared, OPTIONS.withMemoryBudget(32 << 20))) {
                PioTree tree = writer.tree("tree");
                List<Map.Entry<Snapshot, byte[]>> kept = new ArrayList<>();
                for (int round = 0; round < 60; round++) {
                    byte[] value = checksummed(round, length);
                    tree.put(key(1), value);
                    if (random.nextInt(3) == 0) {
                        caughtUp(follower).tree("tree").get(key(1));
                    }
                    shared.observe(random.nextBoolean() ? io -> Fault.NONE : io -> lookAtSync(io, follower));
                    writer.compact();
                    shared.observe(io -> Fault.NONE);
                    Fixtures.assertValue(caughtUp(follower).tree("tree").get(key(1)), value, key(1));
                    kept.forEach(old ->
                            Fixtures.assertValue(old.getKey().tree("tree").get(key(1)), old.getValue(), key(1)));
                    if (random.nextInt(4) == 0) {
                        kept.add(Map.entry(follower.snapshot(), value));
                    } else if (!kept.isEmpty() && random.nextBoolean()) {
                        kept.remove(random.nextInt(kept.size())).getKey().close();
                    }
                }
            }
        }
    }

    private static Fault lookAtSync(Io io, PioStore follower) {
        if (io.type() == Io.Type.SYNC) {
            caughtUp(follower);
        }
        return Fault.NONE;
    }

    @Test
    void norIsWhatAWriterThatWasShortOfRoomHasPutThere() {
        try (PioStore writer = Fixtures.stepped(disk, OPTIONS)) {
            PioTree tree = writer.tree("tree");
            IntStream.range(0, 200).forEach(i -> tree.put(key(i), checksummed(i, 20_000)));
            writer.checkpoint();
            try (PioStore follower = Fixtures.follower(disk, OPTIONS.withMemoryBudget(32 << 20))) {
                IntStream.range(0, 200).forEach(i -> follower.tree("tree").get(key(i)));
                disk.setCapacity(disk.usedBytes() + (512 << 10));
                IntStream.range(0, 2000).forEach(i -> tree.put(key(i % 200), checksummed(1000L + i, 20_000)));
                writer.checkpoint();

                Fixtures.assertHolds(caughtUp(follower).tree("tree"), Fixtures.contents(tree));
            }
        }
    }

    @Test
    void aHotCounterIsFoldedAndEachOperandAppliedOnce() {
        SplittableRandom random = new SplittableRandom(1);
        try (PioStore writer = Fixtures.stepped(disk, OPTIONS);
                PioStore follower = Fixtures.follower(disk, OPTIONS)) {
            PioTree tree = writer.tree("tree", COUNTERS);
            long[] count = {0};
            Runnable add = () -> {
                for (int left = random.nextInt(2000); left > 0; left--, count[0]++) {
                    tree.merge(key(1), Codecs.LONG.encode(1L));
                }
                assertThat(Codecs.LONG.decode(caughtUp(follower).tree("tree").get(key(1))))
                        .isEqualTo(count[0]);
                assertThat(follower.engine().gauges().queueBytes()).isLessThan(16 << 10);
            };
            // While each flush is under way, so that the follower has operands from both sides of its LSN.
            disk.observe(io -> {
                if (io.type() == Io.Type.WRITE && io.file().equals(Fixtures.DATA)) {
                    add.run();
                }
                return Fault.NONE;
            });
            for (int flush = 0; flush < 12; flush++) {
                add.run();
                writer.checkpoint();
            }
            disk.observe(io -> Fault.NONE);
            add.run();
            assertThat(Fixtures.count(follower, Counter.FRESH_STARTS)).isZero();
        }
    }

    /** The redo of an open flushes wherever its OPQ fills, and logs no mark of that. */
    @Test
    void aFlushThatSplitsWhatItHasFoldedHasItStartAfresh() {
        SimulatedDisk killed;
        try (PioStore writer = Fixtures.stepped(disk, OPTIONS.withOpqSize(512 << 10))) {
            PioTree tree = writer.tree("tree", COUNTERS);
            for (int i = 0; i < 10_000; i++) {
                tree.merge(key(i % 10 == 0 ? i : 1), Codecs.LONG.encode(1L));
            }
            killed = disk.afterKill();
        }
        try (PioStore follower = Fixtures.follower(killed, OPTIONS)) {
            killed.observe(io -> {
                if (io.type() == Io.Type.SYNC) {
                    assertThat(Codecs.LONG.decode(
                                    caughtUp(follower).tree("tree").get(key(1))))
                            .isEqualTo(9000);
                }
                return Fault.NONE;
            });
            Fixtures.stepped(killed, OPTIONS.withOpqSize(8 << 10)).close();
            assertThat(Fixtures.count(follower, Counter.FRESH_STARTS)).isPositive();
        }
    }

    @Test
    void itKeepsItsCallersMergerAndGoesByTheWritersOwnTime() {
        TestClock clock = new TestClock();
        TreeOptions longest = TreeOptions.defaults()
                .withMerger((old, operand) -> old != null && old.length > operand.length ? old : operand);
        try (PioStore writer = Fixtures.stepped(disk, OPTIONS.withClock(clock))) {
            PioTree tree = writer.tree("tree", longest);
            tree.put(key(0), value(0, 5), Duration.ofSeconds(1));
            try (PioStore follower = Fixtures.follower(disk, OPTIONS)) {
                assertThat(follower.tree("tree", longest).get(key(0))).isNotNull();
                writer.checkpoint();
                writer.renameTree("tree", "renamed");
                writer.tree("renamed").merge(key(1), value(1, 9));
                writer.tree("renamed").merge(key(1), value(2, 3));
                clock.set(1000);
                assertThat(writer.tree("renamed").get(key(0))).isNull();

                assertThat(caughtUp(follower).treeNames()).containsExactly("renamed");
                assertThat(follower.tree("renamed").get(key(1))).isEqualTo(value(1, 9));
                assertThat(follower.tree("renamed").get(key(0))).isNull();
            }
        }
    }

    @Test
    void whileItCannotReadTheLogItGivesNoStaleAnswer() {
        try (PioStore writer = Fixtures.stepped(disk, OPTIONS);
                PioStore follower = Fixtures.follower(disk, OPTIONS)) {
            writer.tree("tree").put(key(1), value(1, 5));
            PioTree tree = caughtUp(follower).tree("tree");
            try (Snapshot before = follower.snapshot()) {
                writer.tree("tree").put(key(1), value(2, 5));
                disk.setUnreadable(Fixtures.REDO_LOG, 0, Long.MAX_VALUE);
                assertThatThrownBy(() -> caughtUp(follower)).isInstanceOf(StoreException.class);
                assertThatThrownBy(() -> tree.get(key(1))).isInstanceOf(StoreException.class);
                assertThatThrownBy(follower::snapshot).isInstanceOf(StoreException.class);
                disk.setUnreadable("", 0, 0);
                caughtUp(follower);
                assertThat(tree.get(key(1))).isEqualTo(value(2, 5));
                assertThat(before.tree("tree").get(key(1))).isEqualTo(value(1, 5));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1000})
    void afterAFailedRoundItNeverShowsAnEarlierMoment(int writes) {
        try (PioStore writer = Fixtures.stepped(
                        disk,
                        OPTIONS.withMemoryBudget(32 << 20).withOpqSize(8 << 20).withLogSize(16 << 20));
                PioStore follower = Fixtures.follower(disk, OPTIONS)) {
            IntStream.range(0, writes).forEach(i -> writer.tree("tree").put(key(1), value(i, 3000)));
            PioTree tree = caughtUp(follower).tree("tree");
            disk.setUnreadable(Fixtures.REDO_LOG, 0, Long.MAX_VALUE);
            assertThatThrownBy(() -> caughtUp(follower)).isInstanceOf(StoreException.class);
            disk.setUnreadable("", 0, 0);

            Fixtures.step(follower);

            assertThat(tree.get(key(1))).isEqualTo(value(writes - 1, 3000));
        }
    }

    @Test
    void damageInTheLogIsNotTakenForItsEnd() {
        try (PioStore writer = Fixtures.stepped(disk, OPTIONS.withDurability(Durability.SYNC))) {
            PioTree tree = writer.tree("tree");
            IntStream.range(0, 5).forEach(i -> tree.put(key(i), value(i, 50)));
            writer.tree("other");
            IntStream.range(5, 10).forEach(i -> tree.put(key(i), value(i, 50)));
            for (int write : new int[] {2, 7}) {
                SimulatedDisk damaged = disk.afterKill();
                damaged.overwrite(Fixtures.REDO_LOG, 4096L * write + 30, value(0, 4));
                assertThatThrownBy(() -> Fixtures.follower(damaged, OPTIONS)).isInstanceOf(CorruptionException.class);
                assertThat(damaged.openFiles()).isZero();
            }
        }
    }

    @Test
    void itRefusesWritesTheFeedAndAStoreWhoseWriterMayIgnoreIt() {
        Fixtures.stepped(disk, OPTIONS).close();
        try (PioStore writer = Fixtures.stepped(disk, OPTIONS)) {
            writer.tree("tree");
        }
        try (PioStore follower = Fixtures.follower(disk, OPTIONS)) {
            for (Runnable call : List.<Runnable>of(
                    () -> follower.tree("tree").put(key(1), key(1)),
                    follower::checkpoint,
                    follower::compact,
                    () -> follower.dropTree("tree"),
                    () -> follower.changes(0))) {
                assertThatThrownBy(call::run).isInstanceOf(UnsupportedOperationException.class);
            }
        }
        disk.replace(StoreDirectory.FOLLOWERS, null);
        assertThatThrownBy(() -> Fixtures.follower(disk, OPTIONS)).hasMessageContaining("cannot be followed");
        Fixtures.stepped(disk, OPTIONS).close();
        Fixtures.follower(disk, OPTIONS).close();
        assertThatThrownBy(() -> Fixtures.follower(new SimulatedDisk(), OPTIONS))
                .hasMessageContaining("holds no piotree store");
    }

    private static void overwrite(PioTree tree, int round) {
        for (int i = 0; i < 10_000; i++) {
            tree.put(key(i), value(i + round, 200));
        }
    }

    private static void assertHoldsRound(TreeView tree, int round) {
        Fixtures.assertYields(
                tree.scan(KeyRange.all()),
                IntStream.range(0, 10_000)
                        .mapToObj(i -> Map.entry(key(i), value(i + round, 200)))
                        .iterator());
    }
}
