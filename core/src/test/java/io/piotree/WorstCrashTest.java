package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.CrashSimulation.Setup;
import io.piotree.CrashSimulation.Tally;
import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Histories that lean on each sync, under crashes that leave nothing to luck. scripts/mutate shows that they do. */
class WorstCrashTest {
    private static final Setup DEFERRED = Setup.of(Durability.DEFERRED, true, 512, 4096);

    /** After recovery, a flush that writes no data; or one that does, and a checkpoint. */
    private static final List<Consumer<Script>> SEQUELS = List.of(Script::addTree, script -> {
        script.freeDisk();
        script.put(0, 1, 5);
        script.checkpoint();
    });

    private final Tally tally = new Tally();

    @ParameterizedTest
    @EnumSource
    void aroundCommits(Durability durability) {
        Consumer<Script> history = script -> {
            script.put(0, 1, 5);
            script.put(0, 2, 5);
            script.sync();
            script.put(0, 1, 60);
            script.addTree();
            script.put(0, 3, 5);
            // A load is durable at once, so the writes before it must be.
            script.bulkLoad(1, 2);
        };
        new CrashSimulation(Setup.of(durability, true, 512, 4096), 1, tally)
                .runAtEverySync(history, List.of(Script::addTree));
        assertHappened(Counter.OPERATIONS_REDONE);
    }

    @Test
    void aroundCheckpointsThatNoFlushPrecedes() {
        run(DEFERRED, script -> {
            script.put(0, 1, 5);
            script.sync();
            // The OPQ drops the writes that these replace, so a checkpoint releases records that were synced.
            for (int i = 0; i < 1500; i++) {
                script.put(0, 1, 60);
                script.step();
            }
        });
        assertHappened(Counter.CHECKPOINTS, Counter.OPERATIONS_REDONE);
    }

    @Test
    void aBufferedWriteSurvivesAKillThatFollowsAtOnce() {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = Fixtures.stepped(disk, Fixtures.TINY.withDurability(Durability.BUFFERED))) {
            store.tree("t").put(key(1), key(2));
            try (PioStore reopened = Fixtures.stepped(disk.afterKill(), Fixtures.TINY)) {
                assertThat(reopened.tree("t").get(key(1))).isEqualTo(key(2));
            }
        }
    }

    @Test
    void aroundBatchesInParts() {
        run(DEFERRED, script -> {
            script.putRange(0, 0, 12, 1, 20);
            script.sync();
            script.batchInParts(0, 12);
            script.sync();
        });
        assertHappened(Counter.OPERATIONS_REDONE, Counter.OPERATIONS_NOT_REDONE);
    }

    @Test
    void aBatchIsLostWholeWithAnyPartOfItOrTheValueOfItsLast() {
        SimulatedDisk disk = new SimulatedDisk();
        StoreOptions options = Fixtures.SMALL.withDurability(Durability.BUFFERED);
        PioStore store = Fixtures.stepped(disk, options);
        WriteBatch batch = new WriteBatch();
        IntStream.range(0, 10).forEach(i -> batch.put(store.tree("t"), key(i), value(i, i < 9 ? 2000 : 9000)));
        store.write(batch);
        for (int unit = 0; unit <= 5; unit++) {
            SimulatedDisk torn = disk.afterKill();
            torn.overwrite(unit < 5 ? Fixtures.REDO_LOG : Fixtures.DATA, 4096L * (unit < 5 ? unit : 1), new byte[4096]);
            try (PioStore reopened = Fixtures.stepped(torn, options)) {
                assertThat(Fixtures.contents(reopened.tree("t"))).isEmpty();
                reopened.verify();
            }
        }
        try (PioStore reopened = Fixtures.stepped(disk.afterKill(), options)) {
            assertThat(Fixtures.contents(reopened.tree("t"))).hasSize(10);
        }
    }

    @Test
    void aroundFlushes() {
        run(DEFERRED, script -> {
            script.bulkLoad(0, 60);
            script.putRange(0, 31, 120, 30, 5);
            script.put(0, 200, 3000);
            script.step();
            script.put(0, 31, 6);
            script.sync();
        });
        assertHappened(Counter.IMAGES_UNDONE, Counter.OPERATIONS_REDONE, Counter.OPERATIONS_NOT_REDONE);
    }

    @Test
    void aroundOutsideValuesAndLoads() {
        run(DEFERRED, script -> {
            script.bulkLoad(0, 8);
            // The flush frees the loaded value, and the next one takes its space.
            script.put(0, 14, 3500);
            script.step();
            script.put(0, 3, 9000);
            script.sync();
        });
        assertHappened(Counter.SHRINKS, Counter.OPERATIONS_REDONE);
    }

    @Test
    void aroundLargeCommits() {
        run(DEFERRED, script -> {
            script.bulkLoad(0, 60);
            script.putRange(0, 1, 120, 8, 24);
            // Making this tree later would sync the log.
            script.put(1, 0, 5);
            script.checkpoint();
            script.put(2, 0, 5);
            script.largeBatch(0, 120, 20_000);
        });
        assertHappened(Counter.IMAGES_UNDONE, Counter.SPILLS);
    }

    @Test
    void aroundOutsideValuesThatNoSyncHasReached() {
        run(Setup.of(Durability.BUFFERED, true, 512, 4096), script -> {
            script.put(0, 1, 9000);
            script.sync();
            script.put(0, 2, 5);
            script.sync();
            script.put(0, 3, 9000);
            script.put(0, 4, 5);
        });
        assertHappened(Counter.OPERATIONS_REDONE);
    }

    @Test
    void aRecordThatOutlivesItsValueEndsTheLog() {
        SimulatedDisk disk = new SimulatedDisk();
        PioTree tree = Fixtures.stepped(disk, Fixtures.TINY.withDurability(Durability.BUFFERED))
                .tree("t");
        tree.put(key(1), key(1));
        tree.put(key(2), Fixtures.value(2, 9000));
        tree.put(key(3), key(3));

        SimulatedDisk crashed = disk.afterWorstPowerLoss();
        crashed.replace(Fixtures.REDO_LOG, disk.contents(Fixtures.REDO_LOG));
        try (PioStore store = Fixtures.stepped(crashed, Fixtures.TINY)) {
            assertThat(Fixtures.contents(store.tree("t")).keySet()).containsExactly(key(1));
            store.verify();
        }
    }

    @Test
    void aroundAFlushThatRunsOutOfRoom() {
        Setup deep = new Setup(
                Durability.DEFERRED, true, 512, 4096, DEFERRED.options().withLeafSize(256));
        run(deep, script -> {
            script.bulkLoad(0, 100);
            script.checkpoint();
            // Room for the appends, which take none, but not for all the parents above them.
            script.fillDisk(2);
            script.batch(IntStream.range(1, 5)
                    .mapToObj(i -> script.toPut(0, 45 * i, 1))
                    .toList());
            script.checkpoint();
        });
        assertHappened(Counter.ABANDONED_FLUSHES, Counter.IMAGES_UNDONE);
    }

    @Test
    void aroundCuts() {
        run(DEFERRED, script -> {
            script.bulkLoad(0, 300);
            script.put(0, 101, 5);
            script.put(1, 1, 5);
            script.deleteRange(0, 9, 591);
            script.put(0, 103, 5);
            script.step();
            script.step();
            script.dropTree(0);
        });
        assertHappened(Counter.RANGE_CUTS, Counter.RECLAIM_STEPS, Counter.OPERATIONS_NOT_REDONE);
    }

    @Test
    void aroundACompaction() {
        run(DEFERRED, script -> {
            script.bulkLoad(0, 20);
            script.compact();
        });
        assertHappened(Counter.COMPACTION_STEPS);
    }

    @Test
    void aroundCreation() {
        Consumer<Script> history = script -> {
            script.put(0, 1, 5);
            script.sync();
        };
        run(DEFERRED, history);
        // Here the worst is for some of the new names to last, and not others.
        for (int seed = 0; seed < 16; seed++) {
            new CrashSimulation(DEFERRED, seed, tally).runAtEveryIo(script -> {});
        }
        assertHappened(Counter.OPERATIONS_REDONE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void closeSavesTheLogAfterAFlushHasFailed(boolean itsOwn) {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = Fixtures.stepped(disk, Fixtures.TINY)) {
            store.tree("t").put(key(1), key(2));
            disk.observe(io -> io.equals(new Io(Io.Type.WRITE, Fixtures.DATA)) ? Fault.EIO : Fault.NONE);
            if (!itsOwn) {
                assertThatThrownBy(store::checkpoint).isInstanceOf(StoreException.class);
            }
        }
        try (PioStore store = Fixtures.stepped(disk.afterWorstPowerLoss(), Fixtures.TINY)) {
            assertThat(store.tree("t").get(key(1))).isEqualTo(key(2));
        }
    }

    private void run(Setup setup, Consumer<Script> history) {
        new CrashSimulation(setup, 1, tally).runAtEverySync(history, SEQUELS);
    }

    private void assertHappened(Counter... counters) {
        for (Counter counter : counters) {
            assertThat(tally.count(counter)).as(counter.name()).isPositive();
        }
    }
}
