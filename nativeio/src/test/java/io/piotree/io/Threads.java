package io.piotree.io;

import java.util.concurrent.locks.LockSupport;

final class Threads {
    private Threads() {}

    /** Returns false if the thread ended instead. */
    static boolean startUntil(Thread thread, Thread.State state) {
        thread.start();
        while (thread.isAlive() && thread.getState() != state) {
            LockSupport.parkNanos(1_000_000);
        }
        return thread.isAlive();
    }
}
