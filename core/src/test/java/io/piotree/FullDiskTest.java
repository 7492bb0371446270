package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A full disk refuses a write with nothing applied. Open, reads and deletes still work, and so does all else later. */
@Timeout(300)
class FullDiskTest {
    private static final int ROOM = 12 << 20;

    private final SplittableRandom random = new SplittableRandom(1);
    private final NavigableMap<byte[], byte[]> model = Fixtures.emptyMap();

    @ParameterizedTest
    @CsvSource({"SYNC, 3000, 1", "BUFFERED, 200, 1", "DEFERRED, 200, 64", "BUFFERED, 50000, 4"})
    void simulated(Durability durability, int valueLength, int budgetMiB) {
        SimulatedDisk disk = new SimulatedDisk();
        disk.setCapacity(ROOM);
        StoreOptions options = Fixtures.SMALL.withDurability(durability).withMemoryBudget((long) budgetMiB << 20);
        fillEmptyAndFillAgain(
                () -> Fixtures.stepped(disk, options),
                valueLength,
                () -> disk.setCapacity(disk.usedBytes()),
                () -> disk.setCapacity(Long.MAX_VALUE));
    }

    @ParameterizedTest
    @CsvSource({"tmpfs, AUTO, 200", "ext4, AUTO, 200", "ext4, AIO, 50000", "ext4, PORTABLE, 200"})
    void real(String type, IoBackend backend, int valueLength, @TempDir Path temporary) throws Exception {
        assumeTrue(RealFiles.isAvailable(backend));
        Path mount = Files.createDirectory(temporary.resolve("mount"));
        String image = temporary.resolve("image").toString();
        boolean mounted = type.equals("tmpfs")
                ? RealFiles.run("mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", mount.toString())
                : RealFiles.run("mkfs.ext4", "-q", "-b", "4096", "-m", "0", image, "32M")
                        && RealFiles.run("mount", "-o", "loop", image, mount.toString());
        assumeTrue(mounted, "this user may not mount a " + type + " file system");
        try {
            Path ballast = Files.write(mount.resolve("ballast"), new byte[12 << 20]);
            StoreOptions options =
                    Fixtures.SMALL.withDurability(Durability.BUFFERED).withBackend(backend);
            fillEmptyAndFillAgain(
                    () -> PioStore.open(mount.resolve("store"), options),
                    valueLength,
                    () -> takeWhatIsLeft(ballast),
                    () -> assertThat(ballast.toFile().delete()).isTrue());
        } finally {
            assertThat(RealFiles.run("umount", "--lazy", mount.toString())).isTrue();
        }
    }

    /** Each put has a compressed leaf written again at three times its size, far beyond the room kept for it. */
    @Test
    void writesThatCannotBeFlushedWaitInTheLogWhileDeletesMakeRoom() {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL);
                BulkLoader loader = store.tree("t").bulkLoader()) {
            IntStream.range(0, 12_000).forEach(i -> model.put(key(i), Fixtures.text(i, 1000)));
            model.forEach(loader::add);
            loader.commit();
        }
        StoreOptions options =
                Fixtures.SMALL.withDurability(Durability.BUFFERED).withCompression(false);
        PioStore first = Fixtures.stepped(disk, options);
        for (int i = 0; i < 12_000; i += 15) {
            put(first.tree("t"), Arrays.copyOf(key(i), 9), 400);
        }
        disk.setCapacity(disk.usedBytes());
        assertThatThrownBy(first::checkpoint).isInstanceOf(DiskFullException.class);
        assertThatThrownBy(() -> first.tree("t").put(key(1), key(1))).isInstanceOf(DiskFullException.class);
        first.close();

        try (PioStore store = Fixtures.stepped(disk.afterPowerLoss(), options)) {
            PioTree tree = store.tree("t");
            Fixtures.assertHolds(tree, model);
            for (int i = 0; i < 10_000; i++) {
                tree.delete(key(i));
                model.remove(key(i));
            }
            store.checkpoint();
            put(tree, key(1), 8);
            Fixtures.assertHolds(tree, model);
            store.verify();
        }
    }

    @Test
    void aPutThatIsDeletedWhileItsFlushFindsNoRoomHoldsUpNoLaterPut() {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL)) {
            PioTree tree = Fixtures.load(store.tree("t"), 100, 1000);
            store.checkpoint();
            disk.setCapacity(disk.usedBytes() + 5 * 4096);
            tree.put(key(5), value(5, 8000));
            disk.setCapacity(disk.usedBytes());
            // As another thread would, just when the flush tries to grow the file.
            disk.observe(io -> {
                if (io.equals(new Io(Io.Type.RESIZE, Fixtures.DATA))) {
                    disk.observe(later -> Fault.NONE);
                    tree.delete(key(5));
                }
                return Fault.NONE;
            });
            store.checkpoint();
            assertThat(tree.get(key(5))).isNull();

            disk.setCapacity(Long.MAX_VALUE);
            tree.put(key(5), key(5));
            assertThat(tree.get(key(5))).isEqualTo(key(5));
        }
    }

    /** The put is accepted while there is room, and enters the OPQ at one of the flush's tries to grow the file. */
    @ParameterizedTest
    @ValueSource(ints = {1, 25, 50, 75, 100})
    void aPutThatReplacesTheDeleteChosenToWinRoomHarmsNothing(int atTry) throws Exception {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = Fixtures.stepped(disk, StoreOptions.defaults().withOpqSize(20 << 10))) {
            PioTree tree = Fixtures.load(store.tree("t"), 6000, 1000);
            store.checkpoint();
            disk.setCapacity(disk.usedBytes() + 12 * 4096);
            tree.put(key(0), value(0, 4200));
            tree.put(key(1), value(1, 3500));
            // They shrink more leaves than the reserve can take at once.
            WriteBatch deletes = new WriteBatch();
            IntStream.range(0, 380).forEach(i -> deletes.delete(tree, key(100 + 3L * i)));
            store.write(deletes);
            byte[] chosen = key(100);
            CompletableFuture<Boolean> syncing = new CompletableFuture<>();
            CompletableFuture<Boolean> flushing = new CompletableFuture<>();
            AtomicInteger tries = new AtomicInteger();
            CompletableFuture<Boolean> entered = new CompletableFuture<>();
            disk.observe(io -> {
                if (io.equals(new Io(Io.Type.SYNC, Fixtures.REDO_LOG)) && syncing.complete(true)) {
                    flushing.join();
                } else if (io.equals(new Io(Io.Type.RESIZE, Fixtures.DATA))
                        && syncing.isDone()
                        && tries.incrementAndGet() == atTry) {
                    flushing.complete(true);
                    entered.join();
                }
                return Fault.NONE;
            });

            Threads.run(2, thread -> {
                if (thread == 0) {
                    tree.put(chosen, key(1));
                    entered.complete(true);
                } else {
                    syncing.join();
                    try {
                        assertThat(store.statistics().flushes()).isZero();
                        assertThat(store.statistics().queueFill()).isGreaterThan(0.75);
                        Fixtures.step(store);
                    } finally {
                        flushing.complete(true);
                    }
                }
            });

            disk.setCapacity(Long.MAX_VALUE);
            store.checkpoint();
            assertThat(tree.get(chosen)).isEqualTo(key(1));
            store.verify();
        }
    }

    private void fillEmptyAndFillAgain(Supplier<PioStore> open, int valueLength, Runnable exhaust, Runnable relieve) {
        try (PioStore store = open.get()) {
            fill(store.tree("t"), valueLength);
            assertThat(model.size() * (long) valueLength).isGreaterThan(ROOM / 3);
            Fixtures.assertHolds(store.tree("t"), model);
        }
        exhaust.run();
        try (PioStore store = open.get()) {
            PioTree tree = store.tree("t");
            Fixtures.assertHolds(tree, model);
            int full = model.size();
            for (byte[] key : List.copyOf(model.keySet())) {
                if (random.nextInt(4) > 0) {
                    tree.delete(key);
                    model.remove(key);
                }
            }
            fill(tree, valueLength);
            assertThat(model.size()).as("the deletes made room").isGreaterThan(full * 3 / 4);

            relieve.run();
            for (int i = 0; i < full / 4; i++) {
                put(tree, key(random.nextLong()), valueLength);
            }
            store.verify();
        }
        try (PioStore store = open.get()) {
            Fixtures.assertHolds(store.tree("t"), model);
        }
    }

    private void fill(PioTree tree, int valueLength) {
        assertThatThrownBy(() -> {
                    while (model.size() * (long) valueLength < 3L * ROOM) {
                        put(tree, key(random.nextLong()), valueLength);
                    }
                })
                .isInstanceOf(DiskFullException.class)
                .hasMessageContaining("no space left");
    }

    private void put(PioTree tree, byte[] key, int valueLength) {
        byte[] value = value(random.nextLong(), valueLength);
        tree.put(key, value);
        model.put(key, value);
    }

    private static void takeWhatIsLeft(Path ballast) {
        assertThatThrownBy(() -> {
                    for (int i = 0; i < ROOM / 4096; i++) {
                        Files.write(ballast, new byte[4096], StandardOpenOption.APPEND, StandardOpenOption.DSYNC);
                    }
                })
                .isInstanceOf(IOException.class);
    }
}
