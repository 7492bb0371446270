package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.number;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Writers and followers as real processes on real files, which are killed and stopped. */
@Timeout(300)
class FollowerProcessTest {
    private static final int KEYS = 2000;
    private static final StoreOptions OPTIONS =
            Fixtures.SMALL.withOpqSize(32 << 10).withLogSize(256 << 10).withLeafSize(2048);

    @TempDir
    Path directory;

    @Test
    void aFollowerSeesEveryAcknowledgedWriteOfWritersThatAreKilled() throws IOException {
        PioStore.open(directory, OPTIONS).close();
        SplittableRandom random = new SplittableRandom(1);
        try (PioStore follower = PioStore.follow(directory, OPTIONS)) {
            Map<Snapshot, Long> kept = new LinkedHashMap<>();
            long seen = 0;
            for (int kill = 0; kill < 8; kill++) {
                Durability durability = kill % 4 == 0 ? Durability.SYNC : Durability.BUFFERED;
                long acknowledged = 0;
                try (ChildJvm writer = new ChildJvm(
                        kill % 4 == 1 ? ChildJvm.NO_JNA : List.of(), Writer.class, directory, durability)) {
                    for (int lines = 1 + random.nextInt(durability == Durability.SYNC ? 500 : 8000);
                            lines > 0;
                            lines--) {
                        acknowledged = Long.parseLong(writer.readLine());
                        if (lines % 200 == 0) {
                            long step = checkedStep(follower);
                            assertThat(step).isGreaterThanOrEqualTo(seen);
                            seen = step;
                        }
                    }
                    Snapshot snapshot = follower.snapshot();
                    kept.put(snapshot, checkedStep(snapshot));
                }
                awaitStep(follower, acknowledged);
            }
            kept.forEach((snapshot, step) -> assertThat(checkedStep(snapshot)).isEqualTo(step));
            follower.verify();
        }
    }

    @Test
    void followersThatAreStoppedOrKilledNeitherHoldUpTheWriterNorKeepItFromStarting() throws Exception {
        long step = write(0, 3000);
        for (int round = 0; round < 4; round++) {
            try (ChildJvm follower =
                    new ChildJvm(round % 2 == 0 ? List.of() : ChildJvm.NO_JNA, Reader.class, directory)) {
                assertThat(follower.readLine()).isEqualTo("has " + step);
                follower.signal("STOP");
                long first = step;
                step = write(write(step, 10_000), 10_000);
                follower.signal("CONT");
                assertThat(follower.readLine()).isEqualTo("still has " + first);
                assertThat(follower.readLine()).isEqualTo("has " + step);
            }
        }
        // The last was killed with a snapshot open.
        try (PioStore writer = PioStore.open(directory, OPTIONS)) {
            assertThat(writer.compact()).isTrue();
            assertThat(writer.statistics().usedDataBytes()).isLessThan(2 << 20);
            writer.verify();
        }
    }

    /** Each is in this JVM, where closing any descriptor of a file could drop the others' locks on it. */
    @Test
    void aFollowerKeepsItsSnapshotWhenOthersInItsProcessClose() throws Exception {
        long step = write(0, 3000);
        try (PioStore follower = PioStore.follow(directory, OPTIONS);
                Snapshot snapshot = follower.snapshot()) {
            PioStore.follow(directory, OPTIONS).close();
            write(step, 1);
            try (ChildJvm writer = new ChildJvm(List.of(), Writer.class, directory, Durability.DEFERRED)) {
                while (Long.parseLong(writer.readLine()) < step + 20_000) {
                    // Until it has rewritten everything several times.
                }
            }
            assertThat(checkedStep(snapshot)).isEqualTo(step);
        }
    }

    @Test
    @Timeout(60)
    void aDeferredWriteReachesAFollowerWithNoLaterCall() {
        try (PioStore writer = PioStore.open(directory, OPTIONS);
                PioStore follower = PioStore.follow(directory)) {
            for (long step = 1; step < 4; step++) {
                writeStep(writer, step);
                awaitStep(follower, step);
            }
        }
    }

    @Test
    void theWriterGetsTheSpaceBackWithNoFurtherCall() {
        try (PioStore writer = PioStore.open(directory, OPTIONS)) {
            Fixtures.load(writer.tree("tree"), 20_000, 200);
            try (PioStore follower = PioStore.follow(directory)) {
                try (Snapshot snapshot = follower.snapshot()) {
                    writer.dropTree("tree");
                    writer.compact();
                    assertThat(Fixtures.contents(snapshot.tree("tree"))).hasSize(20_000);
                }
                while (writer.statistics().usedDataBytes() > 1 << 20) {
                    LockSupport.parkNanos(1_000_000);
                }
            }
        }
    }

    private long write(long last, int steps) {
        try (PioStore writer = PioStore.open(directory, OPTIONS)) {
            LongStream.rangeClosed(last + 1, last + steps).forEach(step -> writeStep(writer, step));
        }
        return last + steps;
    }

    private static void writeStep(PioStore store, long step) {
        store.write(new WriteBatch()
                .put(store.tree("data"), keyOf(step), valueOf(step))
                .put(store.tree("progress"), key(0), key(step))
                .merge(
                        store.tree("count", TreeOptions.defaults().withMerger(Merger.ADD_LONGS)),
                        key(0),
                        Codecs.LONG.encode(1L)));
    }

    private static void awaitStep(PioStore follower, long step) {
        while (checkedStep(follower) < step) {
            LockSupport.parkNanos(1_000_000);
            assertThat(Thread.currentThread().isInterrupted()).as("timed out").isFalse();
        }
    }

    private static long checkedStep(PioStore store) {
        try (Snapshot snapshot = store.snapshot()) {
            return checkedStep(snapshot);
        }
    }

    /** Checks that all three trees are as one step left them, and returns that. */
    private static long checkedStep(Snapshot snapshot) {
        byte[] progress = snapshot.tree("progress").get(key(0));
        long last = progress == null ? 0 : number(progress);
        NavigableMap<byte[], byte[]> expected = Fixtures.emptyMap();
        LongStream.rangeClosed(Math.max(1, last - KEYS), last)
                .forEach(step -> expected.put(keyOf(step), valueOf(step)));
        Fixtures.assertHolds(snapshot.tree("data"), expected);
        assertThat(snapshot.tree("count").get(key(0))).isEqualTo(last == 0 ? null : Codecs.LONG.encode(last));
        return last;
    }

    private static byte[] keyOf(long step) {
        return key(step * 37 % KEYS);
    }

    private static byte[] valueOf(long step) {
        return Fixtures.value(step, step % 499 == 0 ? 70_000 : (int) (step % 90));
    }

    /** It prints each step once that is acknowledged, until it is killed. */
    static final class Writer {
        public static void main(String[] args) {

            PioStore store = PioStore.open(Path.of(args[0]), OPTIONS.withDurability(Durability.valueOf(args[1])));
            for (long step = checkedStep(store) + 1; !System.out.checkError(); step++) {
                writeStep(store, step);
                System.out.println(step);
            }
        }
    }

    /** It reads its first snapshot again once it has seen 20,000 more steps. */
    static final class Reader {
        public static void main(String[] args) throws IOException {
            PioStore store = PioStore.follow(Path.of(args[0]), OPTIONS);
            Snapshot first = store.snapshot();
            long step = checkedStep(first);
            System.out.println("has " + step);
            awaitStep(store, step + 20_000);
            System.out.println("still has " + checkedStep(first));
            System.out.println("has " + checkedStep(store));
            System.out.println(System.in.read() + checkedStep(first));
        }
    }
}
