package io.piotree.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that change backend while they are in use. */
@Timeout(60)
class HandoverTest {
    private static final int BLOCK = 4096;
    private static final int BLOCKS = 200;

    @TempDir
    Path root;

    private Path path;
    private Geometry geometry;
    private Handover handover;

    @BeforeEach
    void makeFile() throws IOException {
        path = Files.write(Files.createDirectory(root.resolve("store")).resolve("file"), new byte[BLOCKS * BLOCK]);
        geometry = Geometry.of(root);
        handover = new Handover(false, geometry);
    }

    @ParameterizedTest
    @EnumSource(Disk.Access.class)
    void whatIsWrittenBeforeDuringAndAfterTheChangeIsAllThere(Disk.Access access) throws Exception {
        BackendChoice expected = nativeBackend();
        Path header = Files.write(root.resolve("header"), new byte[BLOCK]);
        CountDownLatch started = new CountDownLatch(20);
        AtomicBoolean changed = new AtomicBoolean();
        try (DiskFile probed = handover.open(header, Disk.Access.DIRECT);
                DiskFile file = handover.open(path, access);
                DiskFile never = Disk.local(root, null).open("header", Disk.Access.DIRECT)) {
            FutureTask<byte[]> writer = new FutureTask<>(() -> writeAcross(file, started, changed));
            new Thread(writer).start();
            started.await();
            assertThat(handover.finish()).isEqualTo(expected);
            changed.set(true);

            byte[] written = writer.get();
            assertThat(ByteBuffer.wrap(Files.readAllBytes(path)).mismatch(ByteBuffer.wrap(written)))
                    .isEqualTo(-1);
            assertThat(probed.alignment()).isEqualTo(never.alignment());
            assertThat(probed.tearUnit()).isEqualTo(never.tearUnit());
            assertThat(handover.open(path, access)).isNull();
        }
        assertThat(descriptorsUnder(root)).isEmpty();
    }

    private static byte[] writeAcross(DiskFile file, CountDownLatch started, AtomicBoolean changed) throws IOException {
        Random random = new Random(1);
        byte[] model = new byte[BLOCKS * BLOCK];
        byte[] block = new byte[BLOCK];
        AlignedBuffer buffer = new AlignedBuffer(2 * BLOCK);
        for (int after = 0; after < 200; after += changed.get() ? 1 : 0) {
            int position = random.nextInt(BLOCKS) * BLOCK;
            random.nextBytes(block);
            System.arraycopy(block, 0, model, position, BLOCK);
            buffer.bytes().put(0, block);
            file.write(position, buffer, 0, BLOCK);
            file.read(position, buffer, BLOCK, BLOCK);
            assertThat(buffer.bytes().slice(BLOCK, BLOCK)).isEqualTo(ByteBuffer.wrap(block));
            if (random.nextInt(20) == 0) {
                file.sync();
            }
            started.countDown();
        }
        return model;
    }

    @Test
    void aBatchCanBeSubmittedBeforeTheChangeAndAwaitedAfterIt() throws IOException {
        BackendChoice expected = nativeBackend();
        byte[] content = new byte[BLOCKS * BLOCK];
        new Random(1).nextBytes(content);
        Files.write(path, content);
        AlignedBuffer in = new AlignedBuffer(content.length);
        IoBatch batch = new IoBatch(Direction.READ, in);
        for (int i = 0; i < BLOCKS; i++) {
            batch.add((long) i * BLOCK, i * BLOCK, BLOCK);
        }
        try (DiskFile file = handover.open(path, Disk.Access.DIRECT)) {
            Pending pending = file.submit(batch);
            assertThat(handover.finish()).isEqualTo(expected);
            pending.await();
        }
        assertThat(in.bytes().mismatch(ByteBuffer.wrap(content))).isEqualTo(-1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFileThatHasMovedStaysOnThePortableBackendAndItsNamesakeIsUntouched(boolean replaced) throws IOException {
        nativeBackend();
        AlignedBuffer one = new AlignedBuffer(BLOCK);
        one.bytes().put(0, (byte) 1);
        try (DiskFile file = handover.open(path, Disk.Access.DIRECT)) {
            Files.move(path.getParent(), root.resolve("moved"));
            Files.createDirectory(path.getParent());
            if (replaced) {
                Files.write(path, new byte[BLOCK]);
            }
            BackendChoice choice = handover.finish();
            file.write(0, one, 0, BLOCK);

            assertThat(choice.backend()).isEqualTo(Backend.PORTABLE);
            assertThat(choice.reason()).contains(path + (replaced ? " is no longer the file" : ""));
        }
        assertThat(Files.readAllBytes(root.resolve("moved/file"))).startsWith(1);
        if (replaced) {
            assertThat(Files.readAllBytes(path)).containsOnly(0);
        }
        assertThat(descriptorsUnder(root)).isEmpty();
    }

    @Test
    void aFileThatWasClosedInTimeIsNotOpenedAgain() throws IOException {
        nativeBackend();
        DiskFile file = handover.open(path, Disk.Access.DIRECT);
        file.close();
        assertThat(handover.finish().backend()).isEqualTo(Backend.PORTABLE);
        assertThatThrownBy(file::sync).isInstanceOf(ClosedChannelException.class);
        assertThat(descriptorsUnder(root)).isEmpty();
    }

    @Test
    void aThreadThatCannotStartIsTriedAgainUntilOneDoes() throws Exception {
        nativeBackend();
        List<Thread> made = new ArrayList<>();
        ThreadFactory scarce = task -> {
            made.add(new Thread(task));
            if (made.size() < 3) {
                throw new OutOfMemoryError("unable to create native thread");
            }
            return made.get(made.size() - 1);
        };
        try (DiskFile file = handover.open(path, Disk.Access.DIRECT)) {
            for (int i = 0; i < 5; i++) {
                handover.beginOn(scarce);
                file.sync();
            }
            assertThat(made).hasSize(3);
            made.get(2).join();
            assertThat(handover.open(path, Disk.Access.DIRECT)).isNull();
        }
    }

    /** JNA's monitor stands for its loading. */
    @Test
    @SuppressWarnings("LockOnNonEnclosingClassLiteral")
    void theLastCloseWaitsForJnaOnlyIfThatHasBegunToLoad() throws Exception {
        nativeBackend();
        DiskFile early = new Handover(false, geometry).open(path, Disk.Access.DIRECT);
        DiskFile late = handover.open(path, Disk.Access.DIRECT);
        Thread loader = new Thread(handover);
        FutureTask<Boolean> closed = closing(late);
        Thread closer = new Thread(closed);
        synchronized (Jna.class) {
            FutureTask<Boolean> closedEarly = closing(early);
            new Thread(closedEarly).start();
            assertThat(closedEarly.get()).isTrue();
            assertThat(Threads.startUntil(loader, Thread.State.BLOCKED)).isTrue();
            assertThat(Threads.startUntil(closer, Thread.State.BLOCKED)).isTrue();
        }
        assertThat(closed.get()).isTrue();
        loader.join();
        assertThat(descriptorsUnder(root)).isEmpty();
    }

    private static FutureTask<Boolean> closing(DiskFile file) {
        return new FutureTask<>(() -> {
            file.close();
            return true;
        });
    }

    /** Otherwise a flush that one backend began, another could not undo. */
    @ParameterizedTest
    @ValueSource(ints = {512, 1024, 4096, 16_384})
    void aDeviceHasOneTearUnitOnEveryBackend(int logical) throws IOException {
        nativeBackend();
        for (int physical = logical; physical <= 16_384; physical *= 2) {
            Geometry device = new Geometry(logical, physical, BLOCK, true);
            try (DiskFile portable = PortableFile.open(path, true, false, device);
                    DiskFile direct =
                            NativeFile.open(path, Disk.Access.DIRECT, false, device, QueuePool.of(Backend.AIO))) {
                assertThat(direct.tearUnit()).isEqualTo(portable.tearUnit());
            }
        }
    }

    private BackendChoice nativeBackend() throws IOException {
        BackendChoice choice = BackendProbe.choose(path, false, geometry, null);
        assumeTrue(choice.backend() != Backend.PORTABLE, choice.reason());
        return choice;
    }

    private static List<Path> descriptorsUnder(Path directory) throws IOException {
        List<Path> open = new ArrayList<>();
        for (String descriptor : Disk.readOnly(Path.of("/proc/self/fd"), null).list()) {
            Path link = Path.of("/proc/self/fd", descriptor);
            if (Files.isRegularFile(link) && Files.readSymbolicLink(link).startsWith(directory.toRealPath())) {
                open.add(Files.readSymbolicLink(link));
            }
        }
        return open;
    }
}
