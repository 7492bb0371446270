package io.piotree.flink.benchmark;

import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;

/**
 * The records of one job in this JVM: as many as the benchmark has allowed, first to fill the state and then at random.
 */
final class Feed {
    static final int PAYLOAD_BYTES = 100;

    static volatile Feed current;

    final AtomicLong allowed = new AtomicLong();
    final LongAdder done = new LongAdder();

    private final Work work;
    private final int entries;
    private final int[] counts;
    private final SplittableRandom random = new SplittableRandom(1);

    private volatile long sent;

    private Feed(Work work, int entries) {
        this.work = work;
        this.entries = entries;
        this.counts = new int[work == Work.COUNTS ? entries : 0];
    }

    static Feed start(Work work, int entries) {
        current = new Feed(work, entries);
        return current;
    }

    /** Allows so many more, and waits until the operator has done them. */
    void send(long records, BooleanSupplier isRunning) throws InterruptedException {
        long end = allowed.addAndGet(records);
        while (done.sum() < end) {
            if (!isRunning.getAsBoolean()) {
                throw new IllegalStateException("the job has ended");
            }
            Thread.sleep(5);
        }
    }

    private Event next() {
        // A prime that no size of ours is a multiple of, so the load has every entry once.
        int entry = sent < entries ? (int) (sent * 2_147_483_647L % entries) : random.nextInt(entries);
        boolean isLoad = sent < entries;
        byte[] payload = new byte[PAYLOAD_BYTES];
        random.nextBytes(payload);
        if (work == Work.COUNTS) {
            return new Event(scattered(entry), 0, payload, isLoad ? Event.LOAD : ++counts[entry]);
        }
        return new Event(scattered(entry / Work.ROWS), entry % Work.ROWS, payload, isLoad ? Event.LOAD : Work.ROWS / 2);
    }

    private static long scattered(int key) {
        return key * 0x9e3779b97f4a7c15L;
    }

    @SuppressWarnings("deprecation") // A source of the newer kind takes five classes.
    static final class Source implements SourceFunction<Event> {
        private static final long serialVersionUID = 1;

        private volatile boolean isCancelled;

        @Override
        @SuppressWarnings("NonAtomicVolatileUpdate") // One source runs at a time.
        public void run(SourceContext<Event> context) throws InterruptedException {
            Feed feed = current;
            while (!isCancelled) {
                if (feed.sent < feed.allowed.get()) {
                    Event event = feed.next();
                    synchronized (context.getCheckpointLock()) {
                        context.collect(event);
                    }
                    feed.sent++;
                } else {
                    Thread.sleep(5);
                }
            }
        }

        @Override
        public void cancel() {
            isCancelled = true;
        }
    }
}
