package io.piotree.io.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.Direction;
import io.piotree.io.IoBatch;
import io.piotree.io.Machine;
import io.piotree.io.os.Jna;
import io.piotree.io.os.ShortageException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class QueuePoolTest {
    private final AtomicInteger open = new AtomicInteger();
    private volatile int allowed = Integer.MAX_VALUE;

    @BeforeEach
    void load() throws IOException {
        assumeTrue(Machine.hasSystemCalls());
        Jna.load();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 5})
    void aPoolThatHadToMakeDoGrowsAgain(int queues) throws InterruptedException {
        QueuePool pool = new QueuePool(this::make, TimeUnit.MINUTES.toNanos(5));
        allowed = queues;
        for (int i = 0; i < 2 * QueuePool.MAX_QUEUES; i++) {
            assertThat(start(pool) != null).isEqualTo(queues > 0);
        }
        assertThat(open).hasValue(queues);

        allowed = Integer.MAX_VALUE;
        while (open.get() < QueuePool.MAX_QUEUES) {
            start(pool);
            Thread.sleep(1);
        }
        start(pool);
        assertThat(open).hasValue(QueuePool.MAX_QUEUES);
    }

    @Test
    void idleQueuesAreClosedAndBusyOnesAreNot() throws InterruptedException {
        QueuePool pool = new QueuePool(this::make, TimeUnit.MILLISECONDS.toNanos(5));
        for (int round = 0; round < 2; round++) {
            KernelBatch kept = start(pool);
            Stream.generate(() -> start(pool)).limit(10).toList().forEach(KernelBatch::finish);
            awaitOpen(1);
            Thread.sleep(50);
            assertThat(open).hasValue(1);
            kept.finish();
            awaitOpen(0);
        }
    }

    private void awaitOpen(int queues) throws InterruptedException {
        while (open.get() > queues) {
            Thread.sleep(1);
        }
    }

    private KernelQueue make() throws IOException {
        if (open.get() >= allowed) {
            throw new ShortageException("staged");
        }
        open.incrementAndGet();
        return new ReadyQueue() {
            @Override
            public void close() {
                open.decrementAndGet();
            }
        };
    }

    private static KernelBatch start(QueuePool pool) {
        List<IoBatch.Request> requests = List.of(new IoBatch.Request(0, 0, 1));
        IoBatch batch = new IoBatch(Direction.READ, new AlignedBuffer(1), requests);
        return pool.start(new KernelBatch.Work(-1, batch, () -> {}));
    }
}
