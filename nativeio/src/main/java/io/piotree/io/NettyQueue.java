package io.piotree.io;

import io.netty.channel.IoEvent;
import io.netty.channel.IoRegistration;
import io.netty.channel.uring.IoUringIoEvent;
import io.netty.channel.uring.IoUringIoHandle;
import io.netty.channel.uring.IoUringIoOps;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One batch's share of a {@link NettyLoop}. The slots belong to the loop from a submission until it has ended. */
@SuppressWarnings("deprecation") // Early releases of Netty 4.2 have only the 16-bit user data.
final class NettyQueue implements KernelQueue, IoUringIoHandle {
    private final NettyLoop loop;
    private final IoUringIoOps[] requests = new IoUringIoOps[DEPTH];
    private final int[] tags = new int[DEPTH];
    private final int[] outcomes = new int[DEPTH];
    private final AtomicInteger outstanding = new AtomicInteger();
    /** Released by the last completion of a submission, and when the loop stops. */
    private final Semaphore ended = new Semaphore(0);
    // Only the loop's thread uses it.
    private @Nullable IoRegistration registration;

    NettyQueue(NettyLoop loop) {
        this.loop = loop;
        loop.whenStopped(ended::release);
    }

    /** Typed as the interface, so that verifying a caller loads neither this class nor Netty. */
    static KernelQueue onSharedLoop() throws IOException {
        return new NettyQueue(NettyLoop.shared());
    }

    @Override
    public void prepare(
            int slot, int tag, Direction direction, int descriptor, long position, long address, int length) {
        byte opcode = direction == Direction.READ ? IoUringQueue.OP_READ : IoUringQueue.OP_WRITE;
        short none = 0;
        tags[slot] = tag;
        // The fields of struct io_uring_sqe, in order. The slot comes back as the completion's user data.
        requests[slot] = new IoUringIoOps(
                opcode, (byte) 0, none, descriptor, position, address, length, 0, (short) slot, none, none, 0, 0);
    }

    @Override
    public int submit(int count) {
        if (loop.failure() != null) {
            return -Linux.EIO;
        }
        outstanding.set(count);
        loop.execute(() -> enqueue(count));
        return count;
    }

    private void enqueue(int count) {
        if (registration == null) {
            registration = loop.register(this);
        }
        for (int slot = 0; slot < count; slot++) {
            if (registration.submit(requests[slot]) == 0) {
                throw new IllegalStateException("Netty has cancelled the registration");
            }
        }
    }

    @Override
    public void handle(IoRegistration from, IoEvent event) {
        IoUringIoEvent completion = (IoUringIoEvent) event;
        outcomes[completion.data()] = completion.res();
        if (outstanding.decrementAndGet() == 0) {
            ended.release();
        }
    }

    @Override
    public boolean hasEnded(int count) {
        return count == 0 || ended.availablePermits() > 0;
    }

    @Override
    public void reap(int count, int[] results) throws IOException {
        if (count == 0) {
            return;
        }
        ended.acquireUninterruptibly();
        if (outstanding.get() > 0) {
            throw new IOException("Netty's event loop has failed: " + loop.failure(), loop.failure());
        }
        for (int slot = 0; slot < count; slot++) {
            results[tags[slot]] = outcomes[slot];
        }
    }

    /** Netty calls this when a loop shuts down, which ours never does. The descriptors are the files' to close. */
    @Override
    public void close() {}
}
