package io.piotree.tool.probe;

import java.io.IOException;
import java.util.OptionalDouble;

/** Runs a trial for a while. */
interface Turn {
    /** What one turn saw. Context switches are counted only where they are compared, and only on Linux. */
    record Sample(double perSecond, OptionalDouble switchesPerRequest) {
        static Sample ofNanosPerRequest(double nanos) {
            return new Sample(1e9 / nanos, OptionalDouble.empty());
        }
    }

    Sample take(long nanos) throws IOException;
}
