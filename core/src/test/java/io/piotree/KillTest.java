package io.piotree;

import static io.piotree.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.Native;
import io.piotree.storage.Counter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A real process on real files, killed at random moments. */
@Timeout(300)
class KillTest {
    private static final int WRITERS = 3;
    private static final int KEYS = 400;
    private static final StoreOptions OPTIONS =
            Fixtures.SMALL.withOpqSize(32 << 10).withLogSize(256 << 10).withLeafSize(2048);

    @Test
    void fiftyKillsLoseNoAcknowledgedWriteAndLeaveNoTemporaryFile(@TempDir Path directory, @TempDir Path temporary)
            throws IOException {
        List<IoBackend> backends = new ArrayList<>();
        for (IoBackend backend : List.of(IoBackend.IO_URING, IoBackend.AIO, IoBackend.PORTABLE, IoBackend.AUTO)) {
            if (RealFiles.isAvailable(backend)) {
                backends.add(backend);
            }
        }
        List<String> jvm = List.of("-Djava.io.tmpdir=" + temporary, "-Djna.tmpdir=" + temporary);
        SplittableRandom random = new SplittableRandom(1);
        long[] acknowledged = new long[WRITERS];
        long redone = 0;
        for (int kill = 0; kill < 50; kill++) {
            Durability durability = kill % 2 == 0 ? Durability.BUFFERED : Durability.SYNC;
            IoBackend backend = backends.get(kill / 2 % backends.size());
            try (ChildJvm child = new ChildJvm(jvm, Writers.class, directory, durability, backend)) {
                assertThat(child.readLine()).isEqualTo("started");
                // One kill in five comes while the store is opening.
                for (int lines = kill % 5 == 0 ? 0 : random.nextInt(kill % 2 == 0 ? 3000 : 400); lines > 0; lines--) {
                    note(child.readLine(), acknowledged);
                }
                LockSupport.parkNanos(random.nextLong(kill % 5 == 0 ? 200_000_000 : 3_000_000));
                child.kill();
                for (String line = child.readLine(); line != null; line = child.readLine()) {
                    note(line, acknowledged);
                }
            }
            // Otherwise the next child recovers, and may be killed doing it.
            if (kill % 5 != 4 || kill == 49) {
                redone += check(directory, acknowledged);
            }
        }
        assertThat(redone).isPositive();
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void aStoreThatAnotherProcessHasOpenIsRefusedUntilThatDies(@TempDir Path directory) throws IOException {
        try (ChildJvm child = new ChildJvm(List.of(), Writers.class, directory, Durability.SYNC, IoBackend.AUTO)) {
            child.readLine();
            note(child.readLine(), new long[WRITERS]);
            assertThatThrownBy(() -> PioStore.open(directory))
                    .isInstanceOf(StoreLockedException.class)
                    .hasMessage(directory + " is locked: it is already open in another process");
        }
        PioStore.open(directory).close();
    }

    @Test
    void aSecondOpenInThisProcessDoesNotDropTheLock(@TempDir Path directory) throws IOException {
        try (PioStore store = PioStore.open(directory)) {
            assertThatThrownBy(() -> PioStore.open(directory)).isInstanceOf(StoreLockedException.class);
            try (ChildJvm child = new ChildJvm(List.of(), Writers.class, directory, Durability.SYNC, IoBackend.AUTO)) {
                child.readLine();
                assertThat(child.readLine()).contains("is locked: it is already open in another process");
            }
            assertThat(store.treeNames()).isEmpty();
        }
    }

    private static void note(String line, long[] acknowledged) {
        assertThat(line).matches("\\d \\d+");
        acknowledged[line.charAt(0) - '0'] = Long.parseLong(line.substring(2));
    }

    private static long check(Path directory, long[] acknowledged) {
        try (PioStore store = PioStore.open(directory, OPTIONS)) {
            store.verify();
            for (int writer = 0; writer < WRITERS; writer++) {
                long done = progress(store, writer);
                assertThat(done).isGreaterThanOrEqualTo(acknowledged[writer]);
                NavigableMap<byte[], byte[]> expected = Fixtures.emptyMap();
                for (long i = Math.max(1, done - KEYS); i <= done; i++) {
                    expected.put(putKey(i), valueOf(i));
                    expected.remove(deletedKey(i));
                }
                Fixtures.assertHolds(store.tree("data " + writer), expected);
            }
            return Fixtures.count(store, Counter.OPERATIONS_REDONE);
        }
    }

    private static long progress(PioStore store, int writer) {
        byte[] done = store.tree("progress").get(key(writer));
        return done == null ? 0 : Fixtures.number(done);
    }

    private static byte[] putKey(long step) {
        return key(step * 37 % KEYS);
    }

    /** The key put 300 steps before. */
    private static byte[] deletedKey(long step) {
        return putKey(step + KEYS - 300);
    }

    private static byte[] valueOf(long step) {
        return Fixtures.value(step, step % 101 == 0 ? 20_000 : (int) (step % 90));
    }

    /** Each thread writes numbered batches until it is killed, and prints each number once it is acknowledged. */
    static final class Writers {
        public static void main(String[] args) throws Exception {
            // JNA and zstd-jni each unpack a library, and delete it again as they load.
            com.github.luben.zstd.util.Native.load();
            System.out.println(Native.POINTER_SIZE > 0 ? "started" : "");
            StoreOptions options =
                    OPTIONS.withDurability(Durability.valueOf(args[1])).withBackend(IoBackend.valueOf(args[2]));
            PioStore store = PioStore.open(Path.of(args[0]), options);
            Threads.run(WRITERS, writer -> {
                PioTree data = store.tree("data " + writer);
                PioTree progress = store.tree("progress");
                for (long step = progress(store, writer) + 1; !System.out.checkError(); step++) {
                    store.write(new WriteBatch()
                            .put(data, putKey(step), valueOf(step))
                            .delete(data, deletedKey(step))
                            .put(progress, key(writer), key(step)));
                    System.out.print(writer + " " + step + "\n");
                }
            });
        }
    }
}
