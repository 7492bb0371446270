package io.piotree.flink.async;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.flink.runtime.asyncprocessing.RecordContext;
import org.jspecify.annotations.Nullable;

/**
 * What one record has asked of its operator's states. It belongs to the task's thread.
 *
 * <p>Flink's window operator keeps a record's current window in one variable, which it reads in its callbacks. So with
 * sliding windows it gives wrong results unless every future is complete when it is returned. Once a record has added
 * to a window, its calls are therefore made <i>at once</i>; but for the adding itself, which has no answer, and so can
 * be {@linkplain #postpone postponed} until a batch has read the window.
 */
final class Calls {
    private final IdentityHashMap<Object, Order> orders = new IdentityHashMap<>(2);

    /** By key; and null until the record has added to a window. */
    private @Nullable Map<ByteBuffer, Runnable> postponed;

    private Calls() {}

    static Calls of(RecordContext<?> record) {
        if (record.getExtra() instanceof Calls calls) {
            return calls;
        }
        Calls calls = new Calls();
        record.setExtra(calls);
        return calls;
    }

    Order on(Object state) {
        return orders.computeIfAbsent(state, any -> new Order());
    }

    void addsToWindow() {
        postponed = postponed == null ? new HashMap<>() : postponed;
    }

    /**
     * Takes a write, in the form that waits for its read. Returns a claim to it, which is true unless a later call has
     * had it made meanwhile.
     */
    BooleanSupplier postpone(byte[] key, Runnable write) {
        addsToWindow();
        Map<ByteBuffer, Runnable> all = requireNonNull(postponed);
        Runnable earlier = all.put(ByteBuffer.wrap(key), write);
        if (earlier != null) {
            earlier.run();
        }
        return () -> all.remove(ByteBuffer.wrap(key), write);
    }

    /** Whether the next call is to be made at once. If so, what was postponed is made first. */
    boolean settle() {
        if (postponed == null) {
            return false;
        }
        postponed.values().forEach(Runnable::run);
        postponed.clear();
        return true;
    }
}
