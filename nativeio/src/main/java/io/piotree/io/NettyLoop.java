package io.piotree.io;

import io.netty.channel.IoRegistration;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.uring.IoUring;
import io.netty.channel.uring.IoUringIoHandle;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringIoHandlerConfig;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A Netty event loop over one io_uring, on a daemon thread. Netty registers the ring with the thread that first runs
 * it, so no other thread may enter it, and callers hand their requests over.
 *
 * <p>The first failure stops it for good. Requests may be left in the ring, and to submit them later, when their
 * descriptors have been closed and reused, could write to another file.
 */
final class NettyLoop {
    /** Room for every request that can be in flight, and for Netty's own. */
    private static final int COMPLETIONS = 2 * QueuePool.MAX_QUEUES * KernelQueue.DEPTH;

    private static final long UNTIL_THERE_IS_WORK = 0;

    // Guarded by the class's monitor.
    private static @Nullable NettyLoop shared;

    private final ManualIoEventLoop loop;
    private final List<Runnable> whenStopped = new CopyOnWriteArrayList<>();
    private volatile @Nullable Throwable failure;

    /** The one for the whole JVM, which is kept for its life. */
    static synchronized NettyLoop shared() throws IOException {
        if (shared == null) {
            shared = new NettyLoop();
        }
        return shared;
    }

    NettyLoop() throws IOException {
        if (!IoUring.isAvailable()) {
            Throwable why = IoUring.unavailabilityCause();
            throw why instanceof LinkageError
                    ? OptionalNetty.missing(why)
                    : new IOException("Netty cannot use io_uring: " + why, why);
        }
        Thread thread = Daemons.named("piotree-io-netty").newThread(this::run);
        try {
            IoUringIoHandlerConfig ring =
                    new IoUringIoHandlerConfig().setRingSize(KernelQueue.DEPTH).setCqSize(COMPLETIONS);
            loop = new ManualIoEventLoop(thread, IoUringIoHandler.newFactory(ring));
        } catch (RuntimeException e) {
            throw new IOException("Netty cannot make an io_uring: " + e, e);
        }
        thread.start();
    }

    private void run() {
        try {
            while (failure == null) {
                loop.run(UNTIL_THERE_IS_WORK);
            }
        } catch (RuntimeException | Error e) {
            failure = e;
        }
        whenStopped.forEach(Runnable::run);
        System.getLogger(NettyLoop.class.getName())
                .log(Level.WARNING, "Netty's event loop has failed; requests are now made one at a time", failure);
    }

    /** Runs the task on the loop's thread, unless the loop stops first. */
    void execute(Runnable task) {
        // Netty would log a task's failure and carry on, and its requests would be awaited for ever.
        loop.execute(() -> {
            try {
                if (failure == null) {
                    task.run();
                }
            } catch (RuntimeException | Error e) {
                failure = e;
                loop.wakeup();
            }
        });
    }

    /** Only for a task, since on the loop's thread it does not wait. */
    IoRegistration register(IoUringIoHandle handle) {
        return loop.register(handle).syncUninterruptibly().getNow();
    }

    /** The action runs once the loop has entered the ring for the last time. It may not, if it has already failed. */
    void whenStopped(Runnable action) {
        whenStopped.add(action);
    }

    @Nullable
    Throwable failure() {
        return failure;
    }
}
