package io.piotree.instruments.threads;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;

/** Adds up the time that some work takes, and notes whether the JIT compiler was still busy with it. For one thread. */
public final class Stopwatch {
    /** The compiler works on other threads, for at most this part of the time once the work is warm. */
    private static final double WARM = 0.1;

    private long nanos;
    private long compilingNanos;

    public void time(Runnable work) {
        compilingNanos -= compilingSoFar();
        nanos -= System.nanoTime();
        work.run();
        nanos += System.nanoTime();
        compilingNanos += compilingSoFar();
    }

    public long nanos() {
        return nanos;
    }

    public boolean wasWarm() {
        return (double) compilingNanos <= WARM * (double) nanos;
    }

    private static long compilingSoFar() {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        return compiler != null && compiler.isCompilationTimeMonitoringSupported()
                ? compiler.getTotalCompilationTime() * 1_000_000
                : 0;
    }
}
