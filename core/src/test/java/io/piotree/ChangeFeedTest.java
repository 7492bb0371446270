package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.engine.config.Background;
import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class ChangeFeedTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final SimulatedDisk disk = new SimulatedDisk();

    @Test
    void eachKindOfCommitIsOneBatchWithTheNamesOfItsDayAndPositionsOutlastARestart() {
        List<Long> positions = new ArrayList<>();
        try (PioStore store = Fixtures.stepped(disk, Fixtures.TINY)) {
            PioTree tree = store.tree("a", TreeOptions.defaults().withMerger(Merger.APPEND));
            tree.put(key(1), key(2));
            try (ChangeFeed feed = store.changes(0)) {
                store.write(new WriteBatch()
                        .put(tree, key(0), key(0))
                        .deleteRange(tree, KeyRange.all())
                        .merge(tree, key(1), key(1))
                        .delete(tree, key(2)));
                Fixtures.load(store.tree("b"), 2, 20_000);
                store.renameTree("b", "a");
                store.dropTree("a");
                for (ChangeBatch batch = Replica.poll(feed); batch != null; batch = Replica.poll(feed)) {
                    positions.add(batch.position());
                }
            }
        }
        List<String> expected = List.of(
                "[PUT in a]",
                "[DELETE_RANGE in a, MERGE in a, DELETE in a]",
                "[PUT in b, PUT in b]",
                "[RENAME_TREE in b]",
                "[DROP_TREE in a]");
        for (SimulatedDisk again : List.of(disk.afterWorstPowerLoss().readOnly(), disk)) {
            try (PioStore store = Fixtures.stepped(again, Fixtures.SMALL)) {
                assertThat(store.treeNames()).isEmpty();
                assertThat(batchesAfter(store, 0)).isEqualTo(expected);
                for (int i = 0; i < positions.size(); i++) {
                    assertThat(batchesAfter(store, positions.get(i)))
                            .isEqualTo(expected.subList(i + 1, expected.size()));
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aConsumerThatCopiesAndThenFollowsMissesAndRepeatsNothingWhileThreadsWrite(Durability durability)
            throws InterruptedException {
        int threads = 3;
        int each = 6000;
        try (PioStore store = PioStore.open(
                disk,
                Fixtures.TINY
                        .withOpqSize(32 << 10)
                        .withDurability(durability)
                        .withChangeRetention(1 << 30)
                        .settings(Background.SHARED))) {
            PioTree outbox = store.tree("outbox");
            List<CompletableFuture<Void>> writers = IntStream.range(0, threads)
                    .mapToObj(thread -> CompletableFuture.runAsync(
                            () -> IntStream.range(0, each)
                                    .forEach(i -> outbox.put(
                                            key((long) i * threads + thread), value(i, i % 500 == 0 ? 9000 : 30))),
                            task -> new Thread(task).start()))
                    .toList();
            while (store.statistics().puts() < 1000) {
                Thread.sleep(1);
            }
            Set<Long> seen = new HashSet<>();
            try (Snapshot snapshot = store.snapshot();
                    ChangeFeed feed = store.changes(snapshot.position())) {
                Fixtures.contents(snapshot.tree("outbox")).keySet().forEach(key -> seen.add(Fixtures.number(key)));
                while (seen.size() < threads * each) {
                    for (Change change : feed.poll(PATIENCE)) {
                        long number = Fixtures.number(change.key());
                        assertThat(seen.add(number) && (number < threads || seen.contains(number - threads)))
                                .isTrue();
                        assertThat(change.value()).isEqualTo(value(number / threads, change.value().length));
                    }
                }
                assertThat(feed.poll(Duration.ofMillis(1))).isNull();
            }
            writers.forEach(CompletableFuture::join);
        }
    }

    @Test
    void neitherABatchNorASnapshotsPositionIsGivenBeforeItIsDurable() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL);
                ChangeFeed feed = store.changes(0)) {
            store.tree("t").put(key(1), key(1));
            assertThat(Replica.poll(feed)).isNotNull();
            assertThat(keysAfterPowerLoss()).isEqualTo(1);
            store.tree("t").put(key(2), key(1));
            try (Snapshot snapshot = store.snapshot()) {
                assertThat(snapshot.position()).isGreaterThan(feed.position());
            }
            assertThat(keysAfterPowerLoss()).isEqualTo(2);
        }
    }

    @Test
    void aLargeValueIsKeptForTheFeedThoughItsBlocksAreUsedAgain() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.TINY);
                ChangeFeed feed = store.changes(0)) {
            for (int i = 0; i < 40; i++) {
                store.tree("t").put(key(1), value(i, 100_000));
                Fixtures.stepUntilIdle(store);
            }
            for (int i = 0; i < 40; i++) {
                assertThat(Replica.poll(feed).iterator().next().value()).isEqualTo(value(i, 100_000));
            }
        }
    }

    @Test
    void retentionBoundsTheSpaceAndOnlyAConsumerBehindItExpires() {
        long retention = 256 << 10;
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL.withChangeRetention(retention));
                ChangeFeed slow = store.changes(0);
                ChangeFeed quick = store.changes(0)) {
            for (int round = 0; round < 40; round++) {
                for (int i = 0; i < 200; i++) {
                    store.tree("t").put(key(i), value(i, 1000));
                }
                store.checkpoint();
                Fixtures.stepUntilIdle(store);
                assertThat(new Replica(Merger.APPEND).follow(quick)).isEqualTo(200);
            }
            assertThat(store.statistics().feedBytes()).isBetween(retention, 2 * retention);
            assertThat(store.statistics().usedDataBytes()).isLessThan(4 * retention);
            assertThatThrownBy(() -> Replica.poll(slow))
                    .isInstanceOf(ReaderExpiredException.class)
                    .hasMessageContaining("now starts at position");
            assertThatThrownBy(() -> store.changes(0)).isInstanceOf(ReaderExpiredException.class);

            // One batch may be larger than that.
            Fixtures.load(store.tree("loaded"), 20_000, 100);
            assertThat(Replica.poll(quick)).hasSize(20_000);
        }
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL.withChangeRetention(0))) {
            Fixtures.stepUntilIdle(store);
            assertThat(store.statistics().feedBytes()).isZero();
            assertThatThrownBy(() -> store.changes(0)).isInstanceOf(IllegalStateException.class);
            store.verify();
        }
    }

    static Stream<Consumer<PioStore>> losses() {
        return Stream.of(
                PioStore::checkpoint,
                store -> store.dropTree("t"),
                store -> Fixtures.load(store.tree("t"), 1, 1),
                store -> {
                    store.tree("t").put(key(1), value(1, 100_000));
                    Fixtures.stepUntilIdle(store);
                });
    }

    @ParameterizedTest
    @MethodSource("losses")
    void aFeedThatStartsLateNeverPassesOverWhatItHasNotKept(Consumer<PioStore> loss) {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.TINY);
                Snapshot before = store.snapshot()) {
            store.tree("t").put(key(1), key(1));
            loss.accept(store);
            assertThat(store.statistics().feedBytes()).isZero();
            assertThatThrownBy(before::position).isInstanceOf(ReaderExpiredException.class);
            try (Snapshot now = store.snapshot()) {
                store.tree("t").delete(key(1));
                assertThat(batchesAfter(store, now.position())).containsExactly("[DELETE in t]");
            }
        }
    }

    @Test
    void aPositionThatWasMadeUpIsRefusedOrGivesTheBatchesThatEndAfterIt() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL)) {
            store.tree("a").put(key(1), key(1));
            store.tree("b").put(key(1), key(1));
            assertThat(batchesAfter(store, 3)).containsExactly("[PUT in a]", "[PUT in b]");
            assertThatThrownBy(() -> store.changes(1 << 20)).isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> store.changes(-1)).isInstanceOf(IllegalArgumentException.class);
        }
    }

    @Test
    void aBackupsPositionsGoOnFromItsMoment() {
        SimulatedDisk copy = new SimulatedDisk();
        long position;
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL);
                ChangeFeed feed = store.changes(0)) {
            store.tree("a").put(key(1), key(1));
            position = Replica.poll(feed).position();
            store.backup(copy);
        }
        try (PioStore store = Fixtures.stepped(copy, Fixtures.SMALL)) {
            store.tree("b").put(key(1), key(1));
            store.checkpoint();
            assertThat(batchesAfter(store, position)).containsExactly("[PUT in b]");
            assertThatThrownBy(() -> store.changes(0)).isInstanceOf(ReaderExpiredException.class);
        }
    }

    @Test
    void onAFullDiskTheFeedGivesWayAndSaysSo() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL);
                ChangeFeed feed = store.changes(0)) {
            disk.setCapacity(disk.usedBytes() + (6 << 20));
            PioTree tree = store.tree("t");
            IntStream.range(0, 20_000).forEach(i -> tree.put(key(i % 10), value(i, 1000)));
            assertThatThrownBy(() -> Replica.poll(feed)).isInstanceOf(ReaderExpiredException.class);
            store.verify();
        }
    }

    @Test
    void aLargeCommitThatACrashCutsOffLeavesNothingInTheFeed() {
        List<SimulatedDisk> crashes = new ArrayList<>();
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL.withChangeRetention(64 << 10))) {
            store.tree("t").put(key(1), key(1));
            store.checkpoint();
            disk.observe(io -> {
                if (crashes.isEmpty() && Fixtures.count(store, Counter.ARCHIVE_STEPS) > 8) {
                    crashes.add(disk.afterKill());
                }
                return Fault.NONE;
            });
            Fixtures.load(store.tree("t"), 20_000, 100);
        }
        try (PioStore store = Fixtures.stepped(crashes.get(0), Fixtures.SMALL)) {
            Fixtures.stepUntilIdle(store);
            assertThat(batchesAfter(store, 0)).containsExactly("[PUT in t]");
            assertThat(store.statistics().usedDataBytes()).isLessThan(100_000);
            store.verify();
        }
    }

    @Test
    void aCheckpointForAFullFlushLogKeepsWhatIsNotArchived() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL);
                ChangeFeed feed = store.changes(0)) {
            PioTree tree = store.tree("t");
            IntStream.range(0, 200).forEach(i -> tree.delete(key(i)));
            // A scan over so many deletes has them flushed, and each new tree takes some of the flush log.
            assertThat(tree.first()).isNull();
            Fixtures.stepUntilIdle(store);
            assertThat(store.statistics().queueBytes()).isZero();
            for (int i = 0; store.statistics().checkpoints() == 0; i++) {
                store.tree("tree " + i);
            }
            assertThat(new Replica(Merger.APPEND).follow(feed)).isEqualTo(200);
        }
    }

    @Test
    void aBatchOfManyLargeValuesIsArchivedInPieces() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL);
                ChangeFeed feed = store.changes(0)) {
            WriteBatch batch = new WriteBatch();
            IntStream.range(0, 20).forEach(i -> batch.put(store.tree("t"), key(i), value(i, 300_000)));
            store.write(batch);
            assertThat(Fixtures.count(store, Counter.ARCHIVE_STEPS)).isGreaterThanOrEqualTo(20);
            assertThat(Replica.poll(feed)).hasSize(20);
        }
    }

    @Test
    void aConsumerIsNotTroubledByACheckpointAtAnyOfItsReads() {
        for (int nth = 0; nth < 4; nth++) {
            SimulatedDisk own = new SimulatedDisk();
            try (PioStore store = Fixtures.stepped(own, Fixtures.SMALL.withMemoryBudget(16 << 20));
                    ChangeFeed feed = store.changes(0)) {
                IntStream.range(0, 1000).forEach(i -> store.tree("t").put(key(i), value(i, 4000)));
                AtomicInteger readsLeft = new AtomicInteger(nth);
                own.observe(io -> {
                    if (io.equals(new Io(Io.Type.READ, Fixtures.REDO_LOG)) && readsLeft.getAndDecrement() == 0) {
                        store.checkpoint();
                    }
                    return Fault.NONE;
                });
                assertThat(new Replica(Merger.APPEND).follow(feed)).isEqualTo(1000);
                assertThat(readsLeft).hasNegativeValue();
            }
        }
    }

    @Test
    void aWaitEndsWithAWriteOrAClose() {
        for (int ending = 0; ending < 3; ending++) {
            PioStore store = Fixtures.stepped(new SimulatedDisk(), Fixtures.SMALL);
            ChangeFeed feed = store.changes(0);
            FutureTask<ChangeBatch> wait = new FutureTask<>(() -> feed.poll(Duration.ofSeconds(Long.MAX_VALUE)));
            Thread consumer = new Thread(wait);
            consumer.start();
            while (consumer.getState() != Thread.State.TIMED_WAITING) {
                Thread.onSpinWait();
            }
            List.<Runnable>of(() -> store.tree("t").put(key(1), key(1)), feed::close, store::close)
                    .get(ending)
                    .run();
            if (ending == 0) {
                assertThat(wait).succeedsWithin(PATIENCE).isNotNull();
            } else {
                assertThat(wait)
                        .failsWithin(PATIENCE)
                        .withThrowableThat()
                        .withCauseInstanceOf(IllegalStateException.class);
            }
            store.close();
        }
    }

    private int keysAfterPowerLoss() {
        try (PioStore again = Fixtures.stepped(disk.afterWorstPowerLoss(), Fixtures.SMALL)) {
            return Fixtures.contents(again.tree("t")).size();
        }
    }

    private static List<String> batchesAfter(PioStore store, long position) {
        List<String> batches = new ArrayList<>();
        try (ChangeFeed feed = store.changes(position)) {
            for (ChangeBatch batch = Replica.poll(feed); batch != null; batch = Replica.poll(feed)) {
                List<Change> changes = new ArrayList<>();
                batch.forEach(changes::add);
                batches.add(changes.toString());
            }
        }
        return batches;
    }
}
