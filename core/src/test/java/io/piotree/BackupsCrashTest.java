package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piotree.engine.backup.Sizes;
import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Wherever an add, a prune or a restore is cut off or fails, every generation that is listed is whole. */
class BackupsCrashTest {
    private static final int KEYS = 160;

    /** What each generation holds. Any later one holds what the store does. */
    private final Map<Long, List<String>> expected = new HashMap<>();

    private Generations generations = new Generations(new Sizes(512, 1 << 10));
    private PioStore store;

    @AfterEach
    void close() {
        store.close();
    }

    /** Three generations, and changes that give the next one bases, deltas and pieces to move. */
    private void prepare(boolean encrypted) {
        generations = generations.withKey(encrypted ? Fixtures.KEY : null);
        store = stepped(new SimulatedDisk(), generations.keyed(Fixtures.TINY));
        PioTree tree = Fixtures.load(store.tree("t"), KEYS, 50);
        for (int round = 1; round <= 3; round++) {
            expected.put(generations.add(store).number(), Generations.listingOf(store));
            for (int i = 0; i < KEYS; i++) {
                if (i % 40 == round || (i / 50 == round - 1 && i % 50 < 35)) {
                    tree.put(key(i), value(1000L * round + i, 50));
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCrashAtEveryIoOfAnAddSpoilsNothing(boolean encrypted) {
        prepare(encrypted);
        List<SimulatedDisk> crashes = crashesOf(generations.disk(), () -> generations.add(store));
        assertThat(crashes).hasSizeGreaterThan(100);
        crashes.forEach(crash -> assertSoundAndUsable(crash, List.of(1L, 2L, 3L)));
        assertSoundAndUsable(generations.disk().afterWorstPowerLoss(), List.of(1L, 2L, 3L, 4L));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCrashAtEveryIoOfAPruneSpoilsNothing(boolean encrypted) {
        prepare(encrypted);
        generations.add(store);
        int packs = generations.names(".pack").size();
        crashesOf(generations.disk(), () -> generations.backups().prune(1))
                .forEach(crash -> assertSoundAndUsable(crash, List.of(4L)));
        assertThat(generations.names(".pack")).hasSizeLessThan(packs);
        assertThat(generations
                        .on(generations.disk().afterWorstPowerLoss())
                        .backups()
                        .numbers())
                .containsExactly(4L);
    }

    @Test
    void aPruneAfterAKilledAddLeavesAGenerationWhateverPowerIsLost() {
        prepare(false);
        SimulatedDisk disk = generations.disk();
        List<SimulatedDisk> kills = new ArrayList<>();
        disk.observe(io -> {
            kills.add(disk.afterKill());
            return Fault.NONE;
        });
        generations.add(store);
        // Its manifest has its name, which is not yet durable.
        SimulatedDisk last = kills.get(kills.size() - 1);
        for (int i = 0; i < 20; i++) {
            Generations killed = generations.on(last.afterKill());
            assertThat(killed.backups().numbers()).contains(4L);
            for (SimulatedDisk crash :
                    crashesOf(killed.disk(), () -> killed.backups().prune(1))) {
                assertThat(generations.on(crash).backups().numbers()).containsAnyOf(3L, 4L);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCrashAtEveryIoOfARestoreLeavesAWholeStoreOrOneThatRefusesToOpen(boolean encrypted) {
        prepare(encrypted);
        generations.disk().readOnly();
        SimulatedDisk target = new SimulatedDisk();
        List<SimulatedDisk> crashes = crashesOf(target, () -> generations.restore(3, target));
        crashes.removeIf(crash -> crash.list().isEmpty());
        int refused = 0;
        for (SimulatedDisk crash : crashes) {
            Throwable refusal = catchThrowable(() -> assertHolds(crash, 3));
            if (refusal != null) {
                assertThat(refusal).hasMessageEndingWith("is a backup that was not finished");
                refused++;
            }
        }
        assertThat(refused).isPositive();
        assertHolds(target.afterWorstPowerLoss(), 3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFaultAtEveryIoOfAnAddOrAPruneSpoilsNothing(boolean encrypted) {
        prepare(encrypted);
        for (Fault fault : List.of(Fault.EIO, Fault.ENOSPC, Fault.SHORT)) {
            int failures = withEachFault(fault, each -> each.add(store), disk -> {
                assertSound(disk.afterPowerLoss(), List.of(1L, 2L, 3L));
                assertSoundAndUsable(disk, List.of(1L, 2L, 3L));
            });
            assertThat(failures > 0).as("whether %s failed any", fault).isEqualTo(fault != Fault.SHORT);
        }
        assertThat(withEachFault(
                        Fault.EIO, each -> each.backups().prune(1), disk -> assertSoundAndUsable(disk, List.of(3L))))
                .isPositive();
    }

    @Test
    void aSilentFaultAtEveryIoOfAnAddSpoilsNoEarlierGenerationAndRestoresNothingWrong() {
        prepare(false);
        AtomicInteger found = new AtomicInteger();
        for (Fault fault : List.of(Fault.FLIP, Fault.LOST)) {
            withEachFault(fault, each -> each.add(store), disk -> {
                Generations after = generations.on(disk);
                expected.forEach(after::assertRestores);
                if (after.backups().numbers().contains(4L)) {
                    try {
                        after.assertRestores(4, Generations.listingOf(store));
                    } catch (CorruptionException e) {
                        assertThatThrownBy(() -> after.restored(4)).isInstanceOf(CorruptionException.class);
                        found.incrementAndGet();
                    }
                }
            });
        }
        assertThat(found).hasPositiveValue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFaultAtEveryIoOfARestoreLeavesNothingBehind(boolean encrypted) {
        prepare(encrypted);
        for (boolean inTheTarget : new boolean[] {false, true}) {
            for (int at = 0; ; at++) {
                SimulatedDisk source = generations.disk().afterKill();
                SimulatedDisk target = new SimulatedDisk();
                AtomicInteger left = failAt(inTheTarget ? target : source, at, Fault.EIO);
                Throwable failure = catchThrowable(() -> generations.on(source).restore(3, target));
                assertThat(source.openFiles() + target.openFiles()).isZero();
                if (left.get() >= 0) {
                    assertThat(failure).isNull();
                    assertThat(at).isGreaterThan(10);
                    break;
                }
                assertThat(failure).isInstanceOf(StoreException.class);
                assertThat(target.list()).isEmpty();
            }
        }
    }

    @Test
    void anAddToAFullDiskTakesAwayWhatItWroteAndAPruneMakesRoom() {
        prepare(false);
        SimulatedDisk disk = generations.disk();
        Map<String, ?> before = generations.files();
        long needed = generations.on(disk.afterKill()).add(store).addedBytes();
        for (long room = needed - 100; room >= 0; room -= 500) {
            disk.setCapacity(disk.usedBytes() + room);
            assertThatThrownBy(() -> generations.add(store)).isInstanceOf(DiskFullException.class);
            assertThat(generations.files()).isEqualTo(before);
            assertThat(disk.openFiles() + store.statistics().openReaders()).isZero();
        }
        disk.setCapacity(disk.usedBytes());
        assertThat(generations.backups().prune(1)).containsExactly(1L, 2L);
        assertThat(disk.list()).hasSizeLessThan(before.size());

        SimulatedDisk small = new SimulatedDisk();
        small.setCapacity(100_000);
        assertThatThrownBy(() -> generations.restore(3, small)).isInstanceOf(DiskFullException.class);
        assertThat(small.list()).isEmpty();
    }

    @Test
    void aStoreThatIsClosedAtAnyIoOfAnAddGivesAWholeGenerationOrNone() {
        prepare(false);
        List<String> listing = Generations.listingOf(store);
        SimulatedDisk files = new SimulatedDisk();
        store.backup(files);
        int failures = 0;
        AtomicInteger left = new AtomicInteger(-1);
        for (int at = 0; left.get() < 0; at++) {
            Generations each = generations.on(generations.disk().afterKill());
            PioStore closing = stepped(files, Fixtures.TINY);
            left.set(at);
            each.disk().observe(io -> {
                if (left.getAndDecrement() == 0) {
                    closing.close();
                }
                return Fault.NONE;
            });
            Throwable failure = catchThrowable(() -> each.add(closing));
            each.disk().observe(io -> Fault.NONE);
            closing.close();
            if (failure == null) {
                each.assertRestores(4, listing);
            } else {
                assertThat(failure).isInstanceOf(IllegalStateException.class).hasMessageContaining("closed");
                assertThat(each.files()).isEqualTo(generations.files());
                failures++;
            }
        }
        assertThat(failures).isPositive();
    }

    private static List<SimulatedDisk> crashesOf(SimulatedDisk disk, Runnable work) {
        List<SimulatedDisk> crashes = new ArrayList<>();
        disk.observe(io -> {
            if (io.type() != Io.Type.READ) {
                crashes.addAll(List.of(disk.afterKill(), disk.afterWorstPowerLoss()));
                IntStream.range(0, 6).forEach(i -> crashes.add(disk.afterPowerLoss()));
            }
            return Fault.NONE;
        });
        work.run();
        disk.observe(io -> Fault.NONE);
        return crashes;
    }

    /** Runs the work on a copy of the backups for each of its I/Os, and returns how often it failed. */
    private int withEachFault(Fault fault, Consumer<Generations> work, Consumer<SimulatedDisk> check) {
        int failures = 0;
        for (int at = 0; ; at++) {
            SimulatedDisk disk = generations.disk().afterKill();
            AtomicInteger left = failAt(disk, at, fault);
            try {
                work.accept(generations.on(disk));
            } catch (StoreException e) {
                failures++;
            }
            if (left.get() >= 0) {
                return failures;
            }
            disk.observe(io -> Fault.NONE);
            assertThat(disk.openFiles() + store.statistics().openReaders()).isZero();
            check.accept(disk);
        }
    }

    /** The result is negative once the fault has come. */
    private static AtomicInteger failAt(SimulatedDisk disk, int at, Fault fault) {
        AtomicInteger left = new AtomicInteger(at);
        disk.observe(io -> left.getAndDecrement() == 0 ? fault : Fault.NONE);
        return left;
    }

    private void assertSound(SimulatedDisk disk, List<Long> promised) {
        Backups backups = generations.on(disk).backups();
        assertThat(backups.numbers()).containsAll(promised);
        backups.numbers().forEach(backups::verify);
    }

    /** The next add must work, and remove all that no generation needs. */
    private void assertSoundAndUsable(SimulatedDisk disk, List<Long> promised) {
        assertSound(disk, promised);
        Generations after = generations.on(disk);
        List<String> now = Generations.listingOf(store);
        long latest = after.backups().numbers().stream().reduce(0L, Math::max);
        assertThat(after.restored(latest)).isEqualTo(expected.getOrDefault(latest, now));

        after.assertRestores(after.add(store).number(), now);
        List<String> files = disk.list();
        after.backups().prune(Integer.MAX_VALUE);
        assertThat(disk.list()).isEqualTo(files).noneMatch(name -> name.endsWith(".unfinished"));
    }

    private void assertHolds(SimulatedDisk restored, long number) {
        try (PioStore copy = stepped(restored, generations.keyed(Fixtures.SMALL))) {
            assertThat(Generations.listingOf(copy)).isEqualTo(expected.get(number));
        }
    }
}
