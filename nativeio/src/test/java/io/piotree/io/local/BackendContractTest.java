package io.piotree.io.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.Backend;
import io.piotree.io.DamagedFileException;
import io.piotree.io.Direction;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
import io.piotree.io.IoBatch;
import io.piotree.io.LockedException;
import io.piotree.io.Machine;
import io.piotree.io.Pending;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every backend must do. One that this machine denies is skipped. */
@ParameterizedClass
@EnumSource(Backend.class)
@Timeout(60)
class BackendContractTest {
    private static final int BLOCK = 4096;
    private static final int BLOCKS = 700;

    @Parameter
    Backend backend;

    @TempDir
    Path directory;

    private Disk disk;
    private DiskFile file;

    @BeforeEach
    void open() throws IOException {
        assumeTrue(Machine.allows(backend), "the kernel or the file system denies it");
        disk = LocalDisk.writable(directory, backend);
        disk.create("file", BLOCK);
        file = disk.open("file", Disk.Access.DIRECT);
        file.grow((long) BLOCKS * BLOCK);
    }

    @AfterEach
    void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }

    @Test
    void saysWhichBackendItRuns() {
        assertThat(disk.backend().backend()).isEqualTo(backend);
        assertThat(disk.backend().reason()).startsWith(backend.label() + " was asked for");
        assertThat(file.tearUnit()).isGreaterThanOrEqualTo(file.alignment());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 64, 256, 257, BLOCKS})
    void aBatchOfAnySizePutsEachBlockWhereItBelongs(int count) throws IOException {
        List<Integer> order = new ArrayList<>(IntStream.range(0, count).boxed().toList());
        Collections.shuffle(order, new Random(count));
        byte[] content = random(BLOCKS * BLOCK);
        AlignedBuffer out = new AlignedBuffer(content.length);
        AlignedBuffer in = new AlignedBuffer(content.length);
        IoBatch writes = new IoBatch(Direction.WRITE, out);
        IoBatch reads = new IoBatch(Direction.READ, in);
        for (int i = 0; i < count; i++) {
            out.bytes().put(i * BLOCK, content, order.get(i) * BLOCK, BLOCK);
            writes.add((long) order.get(i) * BLOCK, i * BLOCK, BLOCK);
            reads.add((long) order.get(i) * BLOCK, order.get(i) * BLOCK, BLOCK);
        }

        file.submit(writes).await();
        file.sync();
        file.submit(reads).await();

        Arrays.fill(content, count * BLOCK, content.length, (byte) 0);
        assertThat(Arrays.mismatch(Files.readAllBytes(file.path()), content)).isEqualTo(-1);
        assertThat(in.bytes().mismatch(ByteBuffer.wrap(content))).isEqualTo(-1);
    }

    @Test
    void mappedWritesOfAnyLengthReachTheFileAsItGrowsAndShrinks() throws IOException {
        Random random = new Random(1);
        AlignedBuffer out = new AlignedBuffer(80_000);
        byte[] expected = new byte[0];
        disk.create("log", 0);
        try (DiskFile log = disk.open("log", Disk.Access.MAPPED)) {
            for (int size : new int[] {100_000, 4_500_000, 300_001, 2_700_000}) {
                log.truncate(Math.min(size, expected.length));
                log.grow(size);
                expected = Arrays.copyOf(expected, size);
                for (int at = 0, length; at < size; at += length) {
                    length = Math.min(size - at, 1 + random.nextInt(random.nextInt(50) == 0 ? 70_000 : 200));
                    byte[] bytes = new byte[length];
                    random.nextBytes(bytes);
                    out.bytes().put(3, bytes);
                    log.write(at, out, 3, length);
                    System.arraycopy(bytes, 0, expected, at, length);
                }
                assertThat(Arrays.mismatch(Files.readAllBytes(log.path()), expected))
                        .isEqualTo(-1);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 30_000})
    void aMappedFileThatIsCutShortFromOutsideFailsTheWriteOrHoldsIt(int writesBefore) throws IOException {
        AlignedBuffer out = new AlignedBuffer(BLOCK);
        byte[] record = random(100);
        out.bytes().put(0, record);
        disk.create("log", 4 * BLOCK);
        try (DiskFile log = disk.open("log", Disk.Access.MAPPED);
                RandomAccessFile outside = new RandomAccessFile(log.path().toFile(), "rw")) {
            // Compiled code meets the fault in another way than the interpreter.
            for (int i = 0; i < writesBefore; i++) {
                log.write(0, out, 0, record.length);
            }
            outside.setLength(0);
            try {
                log.write(BLOCK, out, 0, record.length);
                assertThat(Files.readAllBytes(log.path())).endsWith(record);
            } catch (IOException e) {
                assertThat(e).hasMessageContaining(log.path() + " at offset " + BLOCK);
            }
        }
    }

    @Test
    void aMappingThatHasFailedIsUsedAgainFurtherOn() throws IOException {
        assumeTrue(backend != Backend.PORTABLE, "it maps nothing");
        int size = 2 * MappedWindow.WINDOW;
        AlignedBuffer out = new AlignedBuffer(BLOCK);
        out.put(0, random(BLOCK));
        disk.create("log", size);
        try (DiskFile log = disk.open("log", Disk.Access.MAPPED);
                RandomAccessFile outside = new RandomAccessFile(log.path().toFile(), "rw")) {
            log.write(0, out, 0, BLOCK);
            outside.setLength(0);
            // It may fail or hold, as the test above allows.
            var unused = catchThrowable(() -> log.write(BLOCK, out, 0, BLOCK));
            assertThat(mappings()).doesNotContain(log.path().toRealPath().toString());

            outside.setLength(size);
            for (int at = 0; at < size; at += BLOCK) {
                log.write(at, out, 0, BLOCK);
            }
            assertThat(mappings()).contains(log.path().toRealPath().toString());
            assertThat(Files.readAllBytes(log.path())).startsWith(random(BLOCK)).endsWith(random(BLOCK));
        }
    }

    @Test
    void aBufferThatIsClosedUnderABatchIsKeptUntilThatEndsAndThenRefused() throws IOException {
        byte[] content = random(BLOCKS * BLOCK);
        AlignedBuffer out = new AlignedBuffer(content.length);
        out.put(0, content);
        IoBatch writes = new IoBatch(Direction.WRITE, out);
        for (int at = 0; at < content.length; at += BLOCK) {
            writes.add(at, at, BLOCK);
        }
        Pending pending = file.submit(writes);
        out.close();
        try (AlignedBuffer next = new AlignedBuffer(content.length)) {
            byte[] foreign = new byte[content.length];
            Arrays.fill(foreign, (byte) 1);
            next.put(0, foreign);
            Throwable refused = catchThrowable(pending::await);
            byte[] written = Files.readAllBytes(file.path());
            for (int at = 0; at < content.length; at += BLOCK) {
                byte[] block = Arrays.copyOfRange(written, at, at + BLOCK);
                if (refused == null || !Arrays.equals(block, new byte[BLOCK])) {
                    assertThat(block).isEqualTo(Arrays.copyOfRange(content, at, at + BLOCK));
                }
            }
        }
        assertThatThrownBy(() -> file.write(0, out, 0, BLOCK)).isInstanceOf(ClosedChannelException.class);
        assertThatThrownBy(() -> file.submit(writes).await()).isInstanceOf(ClosedChannelException.class);
    }

    @Test
    void aLockedDirectoryThatIsMovedAwayGivesNoRightToItsSuccessor() throws IOException {
        Path home = directory.resolve("home");
        Disk owner = LocalDisk.writable(home, backend);
        owner.create("file", BLOCK);
        Closeable lock = owner.lock("lock", "file");
        try (lock) {
            Files.move(home, directory.resolve("moved"));
            LocalDisk.writable(home, backend).create("file", 2 * BLOCK);
            for (ThrowingCallable use : List.<ThrowingCallable>of(
                    () -> owner.open("file", Disk.Access.DIRECT),
                    () -> owner.create("file", BLOCK),
                    () -> owner.rename("file", "other"),
                    () -> owner.delete("file"))) {
                assertThatThrownBy(use).hasMessage(home + " is no longer the directory that was locked");
            }
            assertThat(home.resolve("file")).hasSize(2 * BLOCK);
        }
    }

    @Test
    void aDataFileThatIsReplacedUnderTheLockIsNotOpened() throws IOException {
        Closeable lock = disk.lock("lock", "file");
        try (lock) {
            disk.create("copy", BLOCK);
            disk.rename("copy", "file");
            assertThatThrownBy(() -> disk.open("file", Disk.Access.DIRECT))
                    .hasMessageEndingWith("is no longer the file that was locked");
        }
    }

    @Test
    void batchesThatNobodyAwaitsHoldNobodyUp() throws IOException {
        byte[] content = fill();
        AlignedBuffer in = new AlignedBuffer(content.length);
        List<Pending> pending = new ArrayList<>();
        for (int i = 0; i < BLOCKS; i++) {
            IoBatch batch = new IoBatch(Direction.READ, in);
            batch.add((long) i * BLOCK, i * BLOCK, BLOCK);
            pending.add(file.submit(batch));
        }
        Collections.reverse(pending);
        for (Pending batch : pending) {
            batch.await();
            batch.await();
        }
        assertThat(in.bytes().mismatch(ByteBuffer.wrap(content))).isEqualTo(-1);
    }

    @Test
    void aBatchOutlivesTheThreadThatSubmittedIt() throws Exception {
        byte[] content = fill();
        for (int round = 0; round < 20; round++) {
            AlignedBuffer in = new AlignedBuffer(content.length);
            FutureTask<Pending> submit = new FutureTask<>(() -> file.submit(wholeFile(in)));
            Thread thread = new Thread(submit);
            thread.start();
            thread.join();
            submit.get().await();
            assertThat(in.bytes().mismatch(ByteBuffer.wrap(content))).isEqualTo(-1);
        }
    }

    @Test
    void anInterruptedCallerCarriesOnAndKeepsItsFlag() throws IOException {
        Thread.currentThread().interrupt();
        try {
            byte[] content = fill();
            AlignedBuffer in = new AlignedBuffer(content.length);
            file.submit(wholeFile(in)).await();
            file.sync();
            disk.create("other", BLOCK);
            disk.sync();
            disk.lock("lock", "file").close();
            assertThat(in.bytes().mismatch(ByteBuffer.wrap(content))).isEqualTo(-1);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void aReadPastTheEndNamesTheFileAndOffset() throws IOException {
        file.truncate(BLOCK + 100);
        AlignedBuffer in = new AlignedBuffer(BLOCKS * BLOCK);
        assertThat(file.readUpTo(0, in, 0, 2 * BLOCK)).isEqualTo(BLOCK + 100);
        assertThatThrownBy(() -> file.read(0, in, 0, 2 * BLOCK))
                .isInstanceOf(DamagedFileException.class)
                .hasMessageContaining(file.path() + " is damaged at offset " + (BLOCK + 100));
        Pending pending = file.submit(wholeFile(in));
        assertThatThrownBy(pending::await).isInstanceOf(DamagedFileException.class);
        assertThatThrownBy(pending::await).isInstanceOf(DamagedFileException.class);
    }

    @Test
    void aRequestOutsideTheBufferOrOffTheAlignmentIsRefused() throws IOException {
        AlignedBuffer buffer = new AlignedBuffer(BLOCK);
        IoBatch outside = new IoBatch(Direction.READ, buffer);
        outside.add(0, BLOCK, BLOCK);
        assertThatThrownBy(() -> file.submit(outside)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> file.read(-BLOCK, buffer, 0, BLOCK)).isInstanceOf(IllegalArgumentException.class);
        assumeTrue(Machine.takesDirectIo());
        assertThatThrownBy(() -> file.write(1, buffer, 0, BLOCK)).hasMessageContaining("not aligned");
    }

    @Test
    void aBufferedFileTakesAnyBytes() throws IOException {
        AlignedBuffer buffer = new AlignedBuffer(3);
        buffer.bytes().put(0, new byte[] {1, 2, 3});
        try (DiskFile buffered = disk.open("file", Disk.Access.BUFFERED)) {
            buffered.write(1, buffer, 1, 2);
            assertThat(buffered.tearUnit()).isGreaterThanOrEqualTo(BLOCK);
        }
        assertThat(Files.readAllBytes(file.path())).startsWith(0, 2, 3, 0);
    }

    @Test
    void aClosedFileRefusesEverything() throws IOException {
        AlignedBuffer buffer = new AlignedBuffer(BLOCKS * BLOCK);
        file.close();
        assertThatThrownBy(() -> file.write(0, buffer, 0, BLOCK)).isInstanceOf(ClosedChannelException.class);
        assertThatThrownBy(() -> file.submit(wholeFile(buffer)).await()).isInstanceOf(ClosedChannelException.class);
        assertThatThrownBy(file::sync).isInstanceOf(ClosedChannelException.class);
    }

    @Test
    void theDirectoryLockIsExclusiveUntilClosed() throws IOException {
        Closeable lock = disk.lock("lock", "file");
        assertThatThrownBy(() ->
                        LocalDisk.writable(directory.resolve("."), backend).lock("lock", "file"))
                .isInstanceOf(LockedException.class)
                .hasMessageContaining("this process");
        lock.close();
        disk.lock("lock", "file").close();
    }

    private static String mappings() throws IOException {
        return Files.readString(Path.of("/proc/self/maps"));
    }

    private byte[] fill() throws IOException {
        byte[] content = random(BLOCKS * BLOCK);
        AlignedBuffer out = new AlignedBuffer(content.length);
        out.bytes().put(0, content);
        file.write(0, out, 0, content.length);
        return content;
    }

    private static IoBatch wholeFile(AlignedBuffer in) {
        IoBatch batch = new IoBatch(Direction.READ, in);
        for (int i = 0; i < BLOCKS; i++) {
            batch.add((long) i * BLOCK, i * BLOCK, BLOCK);
        }
        return batch;
    }

    private static byte[] random(int length) {
        byte[] bytes = new byte[length];
        new Random(1).nextBytes(bytes);
        return bytes;
    }
}
