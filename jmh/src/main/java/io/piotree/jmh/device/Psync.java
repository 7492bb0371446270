package io.piotree.jmh.device;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.Backend;
import io.piotree.io.Direction;
import io.piotree.io.DiskFile;
import io.piotree.io.IoBatch;
import io.piotree.jmh.measure.Step;
import java.io.IOException;
import java.util.SplittableRandom;
import org.apache.commons.io.function.Uncheck;

/** Batches of random direct requests, of 4 KiB by default, each submitted at once and awaited whole. */
public final class Psync implements Step, AutoCloseable {
    public static final int BLOCK = 4096;

    private final DiskFile file;
    private final long blocks;
    private final Direction direction;
    private final int batch;
    private final int size;
    private final AlignedBuffer buffer;
    private final SplittableRandom random = new SplittableRandom();

    public Psync(TestFile target, Backend backend, Direction direction, int batch) throws IOException {
        this(target, backend, direction, batch, BLOCK);
    }

    Psync(TestFile target, Backend backend, Direction direction, int batch, int size) throws IOException {
        this.size = size;
        this.direction = direction;
        this.batch = batch;
        blocks = target.bytes() / size;
        buffer = TestFile.randomBytes(batch * size);
        file = target.open(backend);
    }

    /** One batch. A request that fails or falls short throws. */
    @Override
    public long run() {
        IoBatch requests = new IoBatch(direction, buffer);
        for (int i = 0; i < batch; i++) {
            requests.add(random.nextLong(blocks) * size, i * size, size);
        }
        Uncheck.run(() -> file.submit(requests).await());
        return batch;
    }

    long runAndSync() {
        long requests = run();
        Uncheck.run(file::sync);
        return requests;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
