package io.piotree.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class KernelBatchTest {
    /** The batch is one request more than a queue holds, so that it takes two submissions. */
    @ParameterizedTest
    @CsvSource({"prepare, 0", "prepare, 256", "submit, 0", "submit, 1", "reap, 0", "reap, 1"})
    void aQueueThatThrowsAtAnyStepFailsTheBatchOnceAndIsNeverUsedAgain(String step, int earlierCalls) {
        FailingQueue queue = new FailingQueue(step, earlierCalls);
        AtomicInteger ends = new AtomicInteger();
        KernelBatch batch = new KernelBatch(
                QueuePool.of(Backend.AIO),
                queue,
                -1,
                Direction.WRITE,
                new AlignedBuffer(512),
                Collections.nCopies(KernelQueue.DEPTH + 1, new IoBatch.Request(0, 0, 512)),
                ends::incrementAndGet);

        batch.start();
        assertThatThrownBy(batch::results).isInstanceOf(IOException.class).hasMessageContaining("staged");
        // As a thread does that finds every queue busy.
        batch.finish();
        batch.start();

        assertThatThrownBy(batch::results).hasMessageContaining("staged");
        assertThat(queue.callsAfterFailure).isZero();
        assertThat(ends).hasValue(1);
    }

    private static final class FailingQueue implements KernelQueue {
        private final String step;
        private int callsLeft;
        int callsAfterFailure;

        FailingQueue(String step, int earlierCalls) {
            this.step = step;
            this.callsLeft = earlierCalls;
        }

        @Override
        public void prepare(
                int slot, int tag, Direction direction, int descriptor, long position, long address, int length) {
            called("prepare");
        }

        @Override
        public int submit(int count) {
            called("submit");
            return count;
        }

        @Override
        public boolean hasEnded(int count) {
            return true;
        }

        @Override
        public void reap(int count, int[] results) {
            called("reap");
        }

        private void called(String method) {
            if (callsLeft < 0) {
                callsAfterFailure++;
            } else if (method.equals(step) && callsLeft-- == 0) {
                throw new NoSuchMethodError("staged");
            }
        }
    }
}
