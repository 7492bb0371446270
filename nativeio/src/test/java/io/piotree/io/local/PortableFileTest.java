package io.piotree.io.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.Direction;
import io.piotree.io.IoBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class PortableFileTest {
    private static final int BLOCK = 4096;
    private static final int BLOCKS = 100;

    @ParameterizedTest
    @CsvSource({"READ, 0", "READ, 1", "READ, 31", "WRITE, 0", "WRITE, 1", "WRITE, 31"})
    void aBatchIsWholeHoweverFewThreadsTheProcessCanStart(Direction direction, int threads, @TempDir Path directory)
            throws IOException {
        byte[] content = new byte[BLOCKS * BLOCK];
        new Random(1).nextBytes(content);
        Path path = Files.write(directory.resolve("file"), direction == Direction.READ ? content : new byte[0]);
        AlignedBuffer buffer = new AlignedBuffer(content.length);
        if (direction == Direction.WRITE) {
            buffer.bytes().put(0, content);
        }
        IoBatch batch = new IoBatch(direction, buffer);
        for (int i = 0; i < BLOCKS; i++) {
            batch.add((long) i * BLOCK, i * BLOCK, BLOCK);
        }
        AtomicInteger left = new AtomicInteger(threads);
        Executor few = task -> {
            if (left.getAndDecrement() > 0) {
                new Thread(task).start();
            } else if (threads == 0) {
                throw new RejectedExecutionException();
            } else {
                throw new OutOfMemoryError("unable to create native thread");
            }
        };

        try (PortableFile file = PortableFile.open(path, true, false, Geometry.of(directory), () -> {})) {
            new ThreadedBatch(file, batch).startOn(few).await();
        }

        assertThat(buffer.bytes().mismatch(ByteBuffer.wrap(content))).isEqualTo(-1);
        assertThat(Files.readAllBytes(path)).isEqualTo(content);
    }

    /** ENOSPC, then EDQUOT as glibc, musl and macOS word it. */
    @ParameterizedTest
    @CsvSource({
        "No space left on device, true",
        "Disk quota exceeded, true",
        "Quota exceeded, true",
        "Disc quota exceeded, true",
        "Input/output error, false",
        "File too large, false"
    })
    void aFullDiskIsToldFromAFailingOneWhateverTheCLibrary(String message, boolean full) {
        assertThat(PortableFile.saysFull(message)).isEqualTo(full);
    }
}
