package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.engine.config.Background;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.time.Clock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpiryTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final long LATER = MINUTE.toMillis();

    private final TestClock clock = new TestClock();
    private final SimulatedDisk disk = new SimulatedDisk();
    private final StoreOptions options = Fixtures.SMALL.withClock(clock);

    @ParameterizedTest
    @ValueSource(ints = {0, 10, 8190, 9000, 100_000})
    void noReadReturnsAnEntryFromTheMomentThatItExpires(int length) {
        for (boolean flushed : List.of(false, true)) {
            clock.set(0);
            try (PioStore store = Fixtures.stepped(new SimulatedDisk(), options)) {
                PioTree tree = store.tree("t");
                tree.put(key(1), key(1));
                store.checkpoint();
                tree.put(key(1), value(1, length), MINUTE);
                tree.put(key(0), key(0), MINUTE);
                if (flushed) {
                    store.checkpoint();
                }
                clock.set(LATER - 1);
                assertThat(tree.get(key(1))).isEqualTo(value(1, length));
                Iterator<byte[]> keys =
                        tree.asMap(Codecs.BYTES, Codecs.BYTES).keySet().iterator();
                assertThat(keys.next()).isEqualTo(key(0));
                try (Snapshot snapshot = store.snapshot();
                        Cursor open = tree.scan(KeyRange.all());
                        Transaction transaction = store.begin()) {
                    clock.set(LATER);
                    for (TreeView view : List.of(tree, snapshot.tree("t"))) {
                        assertThat(view.get(key(1))).isNull();
                        assertThat(view.getAll(List.of(key(1)))).containsOnlyNulls();
                        assertThat(view.getAsync(key(1)).join()).isNull();
                        assertThat(view.last()).isNull();
                        assertThat(view.approximateCount(KeyRange.all())).isZero();
                    }
                    assertThat(open.next()).isFalse();
                    assertThat(keys.hasNext()).isFalse();
                    assertThat(transaction.get(tree, key(1))).isNull();
                }
                assertThat(tree.putIfAbsent(key(1), key(2))).isNull();
            }
        }
    }

    @Test
    void aTreesTimeToLiveIsStoredAndHoldsForEveryKindOfWrite() {
        try (PioStore store = Fixtures.stepped(disk, options)) {
            store.tree("t", TreeOptions.defaults().withTimeToLive(MINUTE).withMerger(Merger.APPEND));
        }
        try (PioStore store = Fixtures.stepped(disk, options);
                Transaction transaction = store.begin()) {
            PioTree tree = Fixtures.load(store.tree("t"), 1, 1);
            tree.put(key(1), key(1));
            tree.merge(key(2), key(1));
            tree.putIfAbsent(key(3), key(1));
            tree.compareAndSet(key(4), null, key(1));
            store.write(new WriteBatch().put(tree, key(5), key(1)));
            tree.asMap(Codecs.BYTES, Codecs.BYTES).putAll(Map.of(key(6), key(1)));
            transaction.put(tree, key(7), key(1));
            transaction.commit();
            tree.put(key(8), key(1), ChronoUnit.FOREVER.getDuration());
            assertThat(tree.options().timeToLive()).contains(MINUTE);
            assertThat(Fixtures.contents(tree)).hasSize(9);
            clock.set(LATER);
            assertThat(Fixtures.contents(tree).keySet()).containsExactly(key(8));
            assertThatThrownBy(() -> tree.put(key(1), key(1), Duration.ZERO)).hasMessageContaining("must be positive");
        }
    }

    @ParameterizedTest
    @EnumSource
    void whatWasSeenToExpireStaysSoAfterTheClockStepsBackAndTheProcessIsKilled(Durability durability) {
        PioStore store = Fixtures.stepped(disk, options.withDurability(durability));
        store.tree("t").put(key(1), key(1), MINUTE);
        store.checkpoint();
        clock.set(LATER);
        assertThat(store.tree("t").get(key(1))).isNull();
        clock.set(0);
        assertThat(store.tree("t").get(key(1))).isNull();
        SimulatedDisk killed = disk.afterKill();
        store.close();
        for (SimulatedDisk left : List.of(killed, disk.afterWorstPowerLoss())) {
            try (PioStore again = Fixtures.stepped(left, options)) {
                assertThat(again.tree("t").get(key(1))).isNull();
            }
        }
    }

    @Test
    void anOpenWithoutTheStoresOwnClockExpiresNothingUntilItIsGivenTheSystems() {
        PioStore store = Fixtures.stepped(disk, options);
        store.tree("t").put(key(1), key(1), MINUTE);
        store.sync();
        SimulatedDisk killed = disk.afterKill();
        store.close();
        try (PioStore plain = Fixtures.stepped(killed, Fixtures.SMALL)) {
            plain.compact();
            assertThat(plain.tree("t").get(key(1))).isEqualTo(key(1));
        }
        Fixtures.stepped(killed, Fixtures.SMALL.withClock(Clock.systemUTC())).close();
        try (PioStore plain = Fixtures.stepped(killed, Fixtures.SMALL)) {
            assertThat(plain.statistics().ownTime()).isEmpty();
            assertThat(plain.tree("t").get(key(1))).isNull();
        }
    }

    @Test
    void whatHasWhollyExpiredIsDroppedUnread() {
        try (PioStore store = Fixtures.stepped(disk, options)) {
            PioTree tree = store.tree("t", TreeOptions.defaults().withTimeToLive(MINUTE));
            Fixtures.load(tree, 200_000, 100);
            tree.put(key(200_000), key(1), MINUTE.multipliedBy(2));
            store.checkpoint();
            Statistics before = store.statistics();
            clock.set(LATER);
            Fixtures.stepUntilIdle(store);
            assertThat(store.statistics().bytesRead() - before.bytesRead()).isLessThan(before.usedDataBytes() / 50);
            assertThat(store.statistics().usedDataBytes()).isLessThan(before.usedDataBytes() / 50);
            assertThat(Fixtures.contents(tree).keySet()).containsExactly(key(200_000));
            store.verify();
        }
    }

    @Test
    void aFewExpiredEntriesRewriteNoLeaf() {
        try (PioStore store = Fixtures.stepped(disk, options)) {
            PioTree tree = Fixtures.load(store.tree("t"), 20_000, 100);
            IntStream.range(0, 200).forEach(i -> tree.put(key(100L * i), key(i), MINUTE));
            Fixtures.flushToLeaves(store);
            clock.set(LATER);
            Fixtures.stepUntilIdle(store);
            assertThat(Fixtures.count(store, Counter.REAP_STEPS)).isZero();
        }
    }

    /** Some is in the OPQ, some in buffers, and each leaf also has entries that stay. */
    @ParameterizedTest
    @ValueSource(ints = {100, 20_000})
    void theSpaceComesBackWithNoCallAndNoWrite(int length) throws InterruptedException {
        try (PioStore store =
                PioStore.open(disk, options.withMemoryBudget(8 << 20).settings(Background.SHARED))) {
            PioTree tree = store.tree("t");
            SplittableRandom random = new SplittableRandom(1);
            for (int i = 0; i < 40_000_000 / length; i++) {
                tree.put(key(random.nextLong()), value(i, length), i % 50 == 0 ? Duration.ofDays(1) : MINUTE);
            }
            long full = disk.usedBytes();
            clock.set(LATER);
            for (int waits = 0; disk.usedBytes() > full / 5; waits++) {
                assertThat(waits)
                        .as("%d of %d bytes are left", disk.usedBytes(), full)
                        .isLessThan(3000);
                Thread.sleep(20);
            }
            assertThat(Fixtures.contents(tree)).hasSize(40_000_000 / length / 50);
            store.verify();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"busy", "quiet"})
    void whatKeepsFallingDueDoesNotHoldUpWhatFellDueBefore(String name) {
        try (PioStore store = Fixtures.stepped(disk, options)) {
            PioTree busy = store.tree("busy");
            PioTree quiet = store.tree(name);
            for (int i = 2000; i < 4000; i++) {
                quiet.put(key(i), value(i, 1000), i % 4 == 0 ? Duration.ofDays(1) : MINUTE);
            }
            store.checkpoint();
            long full = store.statistics().usedDataBytes();
            // Each round makes more due than its one step can take, in the keys that come first.
            for (int round = 1; round <= 40; round++) {
                for (int i = 0; i < 100; i++) {
                    busy.put(key(i), value(i, 3000), i % 4 == 0 ? Duration.ofDays(1) : MINUTE);
                }
                store.checkpoint();
                clock.set(round * LATER);
                Fixtures.step(store);
            }
            assertThat(store.statistics().usedDataBytes()).isLessThan(full * 2 / 3);
        }
    }

    @Test
    void aQueuedOperandDiesWithItsValueThoughThatLeafIsRewrittenFirst() {
        PioStore store = Fixtures.stepped(disk, options.withDurability(Durability.BUFFERED));
        PioTree tree = store.tree("t", TreeOptions.defaults().withMerger(Merger.APPEND));
        tree.put(key(1), key(1), MINUTE);
        store.checkpoint();
        // So that a recovery in less memory flushes this leaf before it has read the operand.
        IntStream.range(2, 500).forEach(i -> tree.put(key(i), value(i, 100)));
        tree.merge(key(1), key(2));
        SimulatedDisk killed = disk.afterKill();
        clock.set(LATER);
        Fixtures.step(store);
        assertThat(tree.get(key(1))).isNull();
        store.close();
        try (PioStore again = Fixtures.stepped(killed, Fixtures.TINY.withClock(clock))) {
            assertThat(again.tree("t").get(key(1))).isNull();
            again.tree("t").merge(key(1), key(3));
            assertThat(again.tree("t").get(key(1))).isEqualTo(key(3));
        }
    }

    @Test
    void oneLargeValueThatExpiresAmongManyIsFreed() {
        try (PioStore store = Fixtures.stepped(disk, options)) {
            PioTree tree = Fixtures.load(store.tree("t"), 10, 600_000);
            tree.put(key(10), value(1, 8 << 20), MINUTE);
            store.checkpoint();
            clock.set(LATER);
            Fixtures.stepUntilIdle(store);
            assertThat(store.statistics().usedDataBytes()).isLessThan(7 << 20);
        }
    }

    @Test
    void powerLossDoesNotBringBackAnOperandWhoseValueHasBeenReaped() {
        try (PioStore store = Fixtures.stepped(disk, options)) {
            PioTree tree = store.tree("t", TreeOptions.defaults().withMerger(Merger.APPEND));
            tree.put(key(1), key(1), MINUTE);
            store.checkpoint();
            tree.merge(key(1), key(2));
            store.sync();
            // Enough to make the OPQ forget the operand.
            IntStream.range(0, 1000).forEach(i -> tree.delete(key(1)));
            clock.set(LATER);
            Fixtures.step(store);
            assertThat(Fixtures.count(store, Counter.REAP_STEPS)).isPositive();
            try (PioStore again = Fixtures.stepped(disk.afterWorstPowerLoss(), options)) {
                assertThat(again.tree("t").get(key(1))).isNull();
            }
        }
    }
}
