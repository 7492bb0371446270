package io.piotree.storage;

import io.piotree.io.AlignedBuffer;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Small buffers for reads of one segment, so that readers on different threads share no lock. Each thread tries the one
 * that its identity picks, and then the next. Safe across threads.
 */
final class LoneBuffers {
    /** Enough for any segment of a leaf of the usual size, however it lies. */
    static final int BYTES = 24 << 10;

    private static final int TRIES = 2;

    /** Its holder may use the buffer. */
    record Lease(ReentrantLock lock, AlignedBuffer buffer) implements AutoCloseable {
        @Override
        public void close() {
            lock.unlock();
        }
    }

    private final List<Lease> leases;

    LoneBuffers(int count) {
        leases = Stream.generate(() -> new Lease(new ReentrantLock(), new AlignedBuffer(BYTES)))
                .limit(count)
                .toList();
    }

    /** Null if the read is too long, or the buffers that it may use are taken. */
    @Nullable
    Lease tryLease(int bytes) {
        int first = System.identityHashCode(Thread.currentThread());
        for (int i = 0; i < Math.min(TRIES, leases.size()) && bytes <= BYTES; i++) {
            Lease lease = leases.get(Math.floorMod(first + i, leases.size()));
            if (lease.lock().tryLock()) {
                return lease;
            }
        }
        return null;
    }

    /** Returns once the reads that are under way now have ended. */
    void drain() {
        for (Lease lease : leases) {
            lease.lock().lock();
            lease.close();
        }
    }

    void close() {
        leases.forEach(lease -> lease.buffer().close());
    }
}
