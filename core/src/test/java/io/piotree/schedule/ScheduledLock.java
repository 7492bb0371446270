package io.piotree.schedule;

import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** A lock that waits through the {@link Scheduler}, which may preempt a thread before it locks and after it unlocks. */
@SuppressWarnings("serial") // Never serialized.
public final class ScheduledLock extends ReentrantLock {
    private final boolean fair;
    private final Deque<Thread> waiting = new ArrayDeque<>();

    public ScheduledLock() {
        this(false);
    }

    public ScheduledLock(boolean fair) {
        this.fair = fair;
    }

    @Override
    public void lock() {
        if (Scheduler.isScheduled() && !isHeldByCurrentThread()) {
            Scheduler.preempt();
            if (isLocked() || (fair && !waiting.isEmpty())) {
                Thread self = Thread.currentThread();
                waiting.addLast(self);
                Scheduler.await(() -> !isLocked() && (!fair || self.equals(waiting.getFirst())));
                waiting.remove(self);
            }
        }
        super.lock();
    }

    @Override
    public void unlock() {
        super.unlock();
        Scheduler.preempt();
    }

    /** It has only the two methods that the store uses. */
    @Override
    public Condition newCondition() {
        long[] signals = {0};
        return (Condition) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Condition.class}, (proxy, method, arguments) -> {
                    long before = signals[0];
                    switch (method.getName()) {
                        case "signalAll" -> signals[0]++;
                        case "awaitUninterruptibly" -> {
                            super.unlock();
                            Scheduler.await(() -> signals[0] != before);
                            lock();
                        }
                        default -> throw new UnsupportedOperationException(method.getName());
                    }
                    return null;
                });
    }
}
