package io.piotree.trace.replay;

import io.piotree.trace.format.Trace;
import io.piotree.trace.model.Operation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;

/** Decodes a trace's operations and cuts them into {@link Hand}s, ahead of the clock. For one thread. */
final class Cutter {
    /** A hand's usual size. It may be up to twice this. */
    static final int HAND = 16;

    /**
     * A hand does not end where this many steps before the cut conflict with as many after it, as a row's lookup and
     * its update do. The next hand would wait for the whole of this one.
     */
    private static final int SEAM = 4;

    /** About what a step's objects take on the heap, beside its keys. */
    private static final int STEP_BYTES = 256;

    private final Trace.Operations operations;
    private final Deque<Step> ahead = new ArrayDeque<>();

    Cutter(Trace.Operations operations) {
        this.operations = operations;
        for (int i = 0; i < SEAM; i++) {
            readAhead();
        }
    }

    /** The next hands, up to about so much heap. None if the next operation is not wanted, or there is none. */
    List<List<Step>> cut(Predicate<Operation> wanted, long bytes) {
        List<List<Step>> hands = new ArrayList<>();
        for (long left = bytes; left > 0 && isNext(wanted); ) {
            List<Step> steps = new ArrayList<>(HAND);
            while (isNext(wanted) && !mayEnd(steps)) {
                left -= STEP_BYTES + 4L * ahead.element().low().length;
                steps.add(ahead.remove());
                readAhead();
            }
            hands.add(steps);
        }
        return hands;
    }

    boolean isNext(Predicate<Operation> wanted) {
        return !ahead.isEmpty() && wanted.test(ahead.element().operation());
    }

    private boolean mayEnd(List<Step> steps) {
        if (steps.size() < HAND) {
            return false;
        } else if (steps.size() == 2 * HAND) {
            return true;
        }
        for (Step before : steps.subList(steps.size() - SEAM, steps.size())) {
            for (Step after : ahead) {
                if (before.conflictsWith(after)) {
                    return false;
                }
            }
        }
        return true;
    }

    private void readAhead() {
        try {
            Operation next = operations.next();
            if (next != null) {
                ahead.add(Step.of(next));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
