package io.piotree.flink.async;

import java.util.IdentityHashMap;
import org.apache.flink.runtime.asyncprocessing.RecordContext;

/** What one record has asked of its operator's states. It belongs to the task's thread. */
final class Calls {
    private final IdentityHashMap<Object, Pending> byState = new IdentityHashMap<>(2);

    private boolean addsToWindows;

    private Calls() {}

    static Calls of(RecordContext<?> record) {
        if (record.getExtra() instanceof Calls calls) {
            return calls;
        }
        Calls calls = new Calls();
        record.setExtra(calls);
        return calls;
    }

    Pending on(Object state) {
        return byState.computeIfAbsent(state, any -> new Pending());
    }

    void addToWindow() {
        addsToWindows = true;
    }

    /**
     * Whether its futures must be complete when they are returned. Flink's window operator keeps a record's current
     * window in one variable, which it reads in its callbacks, so with sliding windows it would otherwise give wrong
     * results.
     */
    boolean cannotWait() {
        return addsToWindows;
    }
}
