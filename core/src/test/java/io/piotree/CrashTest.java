package io.piotree;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.CrashSimulation.Setup;
import io.piotree.CrashSimulation.Tally;
import io.piotree.sim.Fault;
import io.piotree.storage.Counter;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Whenever the power fails, the process dies or the disk errs, the store reopens with all that it promised. */
class CrashTest {
    /** Appends to leaves that hold live bytes, with queued writes in ranges that have been flushed. */
    private static void appends(Script script) {
        script.putRange(0, 0, 90, 3, 20);
        script.checkpoint();
        for (int round = 0; round < 2; round++) {
            script.batch(IntStream.range(0, 14)
                    .mapToObj(i -> script.toPut(i % 2, 6 * i, 12))
                    .toList());
            script.put(2, round, 2500);
            script.step();
            script.put(0, 0, 5);
            script.sync();
        }
        script.close();
    }

    /** Values outside the leaves: replaced while queued, replaced in a leaf, and their space used again. */
    private static void largeValues(Script script) {
        script.put(0, 1, 9000);
        script.put(0, 1, 13_000);
        script.batch(List.of(script.toPut(1, 1, 8193), script.toPut(0, 2, 10)));
        script.checkpoint();
        script.takeSnapshot();
        script.put(0, 1, 10_000);
        script.delete(1, 1);
        script.put(2, 0, 4000);
        script.step();
        script.put(2, 0, 3500);
        script.put(2, 1, 12_000);
        script.sync();
        script.close();
    }

    /** A tree that is loaded, then thinned until it merges, then emptied and loaded again. */
    private static void merges(Script script) {
        script.put(1, 0, 5);
        script.bulkLoad(0, 120);
        script.deleteEach(0, 10, 150);
        script.step();
        script.deleteEach(0, 0, 240);
        script.bulkLoad(0, 5);
        script.put(1, 1, 5);
        script.close();
    }

    /** Ranges and a tree cut out, with writes and values queued in them, and their space freed and used again. */
    private static void cuts(Script script) {
        script.bulkLoad(0, 400);
        script.put(0, 101, 9000);
        script.put(0, 3, 5);
        script.takeSnapshot();
        script.deleteRange(0, 8, 700);
        script.put(0, 101, 5);
        script.step();
        script.put(0, 103, 5);
        script.step();
        script.deleteRange(0, 0, 4);
        script.move(0, 1, 101);
        script.dropTree(0);
        script.swap(0, 702, 9000);
        script.close();
    }

    /** A compaction of several steps, after deletes, with outside values to move. */
    private static void compaction(Script script) {
        script.bulkLoad(0, 400);
        script.put(1, 1, 17_000);
        script.put(1, 2, 9000);
        script.deleteEach(0, 20, 150);
        script.compact();
        script.put(0, 21, 5);
        script.sync();
    }

    /** A batch too large for the log and a load, merged into trees that have leaves and queued writes. */
    private static void largeCommits(Script script) {
        script.bulkLoad(0, 40);
        script.putRange(0, 1, 80, 20, 5);
        script.put(2, 0, 5);
        script.takeSnapshot();
        script.largeBatch(0, 80, 44_000);
        script.put(0, 2, 5);
        script.bulkLoad(0, 10);
        script.put(0, 4, 5);
        script.sync();
    }

    /** Batches that the log takes in several parts, each more than the OPQ holds, so recovery flushes between them. */
    private static void batchesInParts(Script script) {
        script.putRange(0, 0, 12, 1, 20);
        script.sync();
        script.batchInParts(0, 12);
        script.put(1, 0, 5);
        script.batchInParts(1, 12);
        script.sync();
    }

    /** Runs in parents' buffers, with deletes and a large value, that a cut and then a checkpoint push down. */
    private static void buffers(Script script) {
        script.bulkLoad(0, 150);
        for (int round = 0; round < 2; round++) {
            script.putRange(0, 1 + round, 300, 23, 3);
            script.delete(0, 40 + 2 * round);
            script.put(0, 51 + 2 * round, round == 0 ? 9000 : 3);
            script.put(2, 0, 3000);
            script.step();
        }
        script.deleteRange(0, 20, 290);
        script.checkpoint();
    }

    /** Most of a store is deleted, and the background moves what is left to the start of the file. */
    private static void relocation(Script script) {
        script.put(2, 0, 200_000);
        script.bulkLoad(0, 60);
        script.delete(2, 0);
        script.checkpoint();
        script.put(0, 1, 5);
        IntStream.range(0, 12).forEach(i -> script.step());
    }

    private static void operands(Script script) {
        script.putRange(0, 0, 30, 1, 20);
        script.put(0, 1, 9000);
        for (int round = 0; round < 3; round++) {
            for (int i = 0; i < 30; i++) {
                script.append(0, i % 5 == 0 ? i : i % 2, 30);
            }
            script.step();
            script.refill(0, 10 + round, 20);
            script.follow();
        }
        script.renameTree(0, 1);
        script.append(1, 0, 10);
    }

    private static void expiry(Script script) {
        for (int key = 0; key < 60; key++) {
            script.putForNow(key % 2, key, key == 7 ? 9000 : 30);
        }
        script.putRange(0, 0, 60, 6, 10);
        script.append(0, 2, 10);
        script.expire();
        script.append(0, 2, 10);
        for (int i = 0; i < 6; i++) {
            script.step();
        }
    }

    private static final List<Consumer<Script>> SCRIPTS = List.of(
            CrashTest::appends,
            CrashTest::largeValues,
            CrashTest::merges,
            CrashTest::cuts,
            CrashTest::compaction,
            CrashTest::largeCommits,
            CrashTest::batchesInParts,
            CrashTest::buffers);

    static Stream<Setup> setups() {
        return Stream.of(Durability.values())
                .flatMap(durability -> Stream.of(
                        Setup.of(durability, true, 512, 4096),
                        Setup.of(durability, true, 512, 512),
                        Setup.of(durability, false, 4096, 4096),
                        Setup.of(durability, false, 512, 512),
                        Setup.of(durability, true, 512, durability == Durability.SYNC ? 512 : 4096)
                                .encrypted()));
    }

    @ParameterizedTest
    @MethodSource("setups")
    void aCrashAtEveryIoOfShortHistories(Setup setup) {
        Tally tally = new Tally();
        SCRIPTS.forEach(script -> new CrashSimulation(setup, 1, tally).runAtEveryIo(script));

        assertThat(tally.states).isGreaterThan(300);
        assertThat(tally.duringRecovery).isPositive();
        assertThat(tally.count(Counter.OPERATIONS_NOT_REDONE)).isPositive();
        assertThat(tally.count(setup.packed() ? Counter.IMAGES_UNDONE : Counter.ALIGNED_APPENDS))
                .isPositive();
    }

    @Test
    void aCrashAtEveryIoOfBuffersAndOfARelocation() {
        Setup setup = Setup.of(Durability.BUFFERED, true, 512, 4096);
        Tally tally = new Tally();
        new CrashSimulation(setup, 2, tally).runAtEveryIo(CrashTest::buffers);
        new CrashSimulation(setup, 2, tally).runAtEveryIo(CrashTest::relocation);
        assertThat(List.of(Counter.BUFFERED_RUNS, Counter.PUSHDOWNS, Counter.RELOCATION_STEPS))
                .allMatch(counter -> tally.count(counter) > 0);
    }

    @ParameterizedTest
    @EnumSource
    void aCrashAtEveryIoOfLargeValuesThatAreLogged(Durability durability) {
        Tally tally = new Tally();
        new CrashSimulation(Setup.of(durability, true, 512, 4096).loggingLargeValues(), 3, tally)
                .runAtEveryIo(CrashTest::largeValues);
        assertThat(tally.count(Counter.OPERATIONS_REDONE)).isPositive();
    }

    @ParameterizedTest
    @EnumSource
    void aCrashAtEveryIoOfMergesAndExpiryLeavesNoGapInTheFeed(Durability durability) {
        Setup setup = Setup.of(durability, true, 512, 512).keepingChanges(1 << 30);
        Tally tally = new Tally();
        Stream.<Consumer<Script>>of(
                        CrashTest::operands,
                        CrashTest::expiry,
                        CrashTest::largeValues,
                        CrashTest::cuts,
                        CrashTest::largeCommits)
                .forEach(script -> new CrashSimulation(setup, 1, tally).runAtEveryIo(script));
        assertThat(tally.feedsReplayed).isGreaterThan(300);
        assertThat(tally.feedsExpired).isZero();
        assertThat(List.of(Counter.REAP_STEPS, Counter.EXPIRED, Counter.ARCHIVE_STEPS))
                .allMatch(counter -> tally.count(counter) > 0);
    }

    @ParameterizedTest
    @EnumSource
    void aFaultAtEveryIoOfMergesAndExpiryLeavesNoGapInTheFeed(Durability durability) {
        Setup setup = Setup.of(durability, true, 512, 4096).keepingChanges(1 << 30);
        Tally tally = new Tally();
        for (Consumer<Script> script : List.<Consumer<Script>>of(CrashTest::operands, CrashTest::expiry)) {
            int number = 1;
            while (new CrashSimulation(setup, number, tally).runWithFault(number, Fault.EIO, script)) {
                number++;
            }
        }
        assertThat(tally.count(Counter.MENDS)).isGreaterThan(50);
        assertThat(tally.feedsExpired).isZero();
    }

    @ParameterizedTest
    @CsvSource({"SYNC, EIO", "BUFFERED, EIO", "DEFERRED, EIO", "BUFFERED, ENOSPC", "DEFERRED, SHORT"})
    void aFaultAtEveryIoOfShortHistories(Durability durability, Fault fault) {
        Setup setup = Setup.of(durability, true, 512, 4096);
        Tally tally = new Tally();
        for (Consumer<Script> script : SCRIPTS) {
            int number = 1;
            while (new CrashSimulation(setup, number, tally).runWithFault(number, fault, script)) {
                number++;
            }
        }
        assertThat(tally.faults).isGreaterThan(200);
        if (fault == Fault.EIO) {
            assertThat(tally.count(Counter.MENDS)).isGreaterThan(100).isGreaterThan(10 * tally.beyondMending);
        }
    }
}
