package io.piotree.io.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.Backend;
import io.piotree.io.Direction;
import io.piotree.io.IoBatch;
import io.piotree.io.Machine;
import io.piotree.io.netty.NettyLoop;
import io.piotree.io.netty.OptionalNetty;
import io.piotree.io.os.Jna;
import io.piotree.io.os.Linux;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A batch whose queue fails ends only when the kernel has done with it. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class KernelBatchTest {
    private static final long NEVER = Long.MAX_VALUE / 2;

    private final List<String> events = new CopyOnWriteArrayList<>();

    @BeforeEach
    void load() throws IOException {
        assumeTrue(Machine.hasSystemCalls());
        Jna.load();
    }

    /** The batch is one request more than a queue holds, so that it takes two submissions. */
    @ParameterizedTest
    @CsvSource({"prepare, 0", "prepare, 256", "submit, 0", "submit, 1", "hasEnded, 0", "reap, 0", "reap, 1"})
    void aQueueThatThrowsAtAnyStepIsClosedBeforeTheBatchEndsAndNeverUsedAgain(String step, int earlierCalls) {
        QueuePool pool = new QueuePool(() -> new Failing(new ReadyQueue(), step, earlierCalls), NEVER);
        KernelBatch batch = pool.start(work(-1, new AlignedBuffer(512), KernelQueue.DEPTH + 1));

        batch.poll(new Polling(1, 1));
        assertThat(batch.finish()[KernelQueue.DEPTH]).isEqualTo(-Linux.ECANCELED);
        // As a thread does that finds every queue busy.
        batch.finish();
        batch.start();

        assertThat(events).containsExactly("failed", "closed", "ended");
    }

    @Test
    void queuesThatFailAreReplaced() {
        QueuePool pool = new QueuePool(() -> new Failing(new ReadyQueue(), "reap", 0), NEVER);
        for (int i = 0; i < 3 * QueuePool.MAX_QUEUES; i++) {
            pool.start(work(-1, new AlignedBuffer(512), 1)).finish();
        }
        assertThat(events).filteredOn("ended"::equals).hasSize(3 * QueuePool.MAX_QUEUES);
    }

    /** A read of an empty pipe stays in the kernel for as long as the test likes. */
    @ParameterizedTest
    @CsvSource({"IO_URING, submit", "IO_URING, reap", "NETTY, submit", "NETTY, reap"})
    void aRequestThatTheKernelStillHoldsIsWaitedFor(Backend backend, String step) throws Exception {
        assumeTrue(Machine.allows(backend));
        int[] pipe = new int[2];
        assertThat(Machine.call("pipe", (Object) pipe)).isZero();
        KernelQueue real = backend == Backend.NETTY ? OptionalNetty.newQueue() : new IoUringQueue();
        AlignedBuffer buffer = new AlignedBuffer(512);
        KernelBatch batch = new QueuePool(() -> new Failing(real, step, 0), NEVER).start(work(pipe[0], buffer, 1));
        if (backend == Backend.NETTY) {
            // Until the loop has taken the request, a close would simply withdraw it.
            NettyLoop loop = NettyLoop.join();
            CompletableFuture.runAsync(() -> {}, loop::execute).join();
            loop.leave();
        }

        FutureTask<int[]> finish = new FutureTask<>(batch::finish);
        new Thread(finish).start();
        assertThatThrownBy(() -> finish.get(300, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
        assertThat(Machine.call("write", pipe[1], new byte[] {7}, 1L)).isOne();
        finish.get();

        assertThat(buffer.bytes().get(0)).isEqualTo((byte) 7);
        Machine.call("close", pipe[0]);
        Machine.call("close", pipe[1]);
    }

    private KernelBatch.Work work(int descriptor, AlignedBuffer buffer, int requests) {
        return new KernelBatch.Work(
                descriptor,
                new IoBatch(Direction.READ, buffer, Collections.nCopies(requests, new IoBatch.Request(0, 0, 512))),
                () -> events.add("ended"));
    }

    /** Throws at one call. A submission is made all the same. */
    private final class Failing implements KernelQueue {
        private final KernelQueue queue;
        private final String step;
        private int callsLeft;

        Failing(KernelQueue queue, String step, int earlierCalls) {
            this.queue = queue;
            this.step = step;
            this.callsLeft = earlierCalls;
        }

        @Override
        public void prepare(
                int slot, int tag, Direction direction, int descriptor, long position, long address, int length) {
            called("prepare");
            queue.prepare(slot, tag, direction, descriptor, position, address, length);
        }

        @Override
        public int submit(int count) {
            int taken = queue.submit(count);
            called("submit");
            return taken;
        }

        @Override
        public boolean hasEnded(int count) {
            called("hasEnded");
            return queue.hasEnded(count);
        }

        @Override
        public void reap(int count, int[] results) throws IOException {
            called("reap");
            queue.reap(count, results);
        }

        @Override
        public void close() {
            queue.close();
            events.add("closed");
        }

        private void called(String method) {
            if (callsLeft < 0) {
                events.add(method + " after the failure");
            } else if (method.equals(step) && callsLeft-- == 0) {
                events.add("failed");
                throw new OutOfMemoryError("staged");
            }
        }
    }
}
