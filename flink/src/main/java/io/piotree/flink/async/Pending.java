package io.piotree.flink.async;

import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * One record's calls on one state that wait for a batch. A call that would conflict with one <i>settles</i> it first,
 * by a read of its own. So each call has the effect of all that the record made before it, chained or not, as on the
 * heap, and no two that are pending conflict. It belongs to the task's thread.
 */
final class Pending {
    private final Map<ByteBuffer, List<ThrowingRunnable<Exception>>> byKey = new HashMap<>(2);
    private final List<ThrowingRunnable<Exception>> ofWholeMaps = new ArrayList<>(0);

    private boolean hasChanges;

    /** Takes what settles a call. The key is null if that is on a whole map. */
    void add(byte @Nullable [] key, boolean isChange, ThrowingRunnable<Exception> settling) {
        (key == null ? ofWholeMaps : byKey.computeIfAbsent(ByteBuffer.wrap(key), any -> new ArrayList<>(1)))
                .add(settling);
        hasChanges |= isChange;
    }

    boolean isEmpty() {
        return byKey.isEmpty() && ofWholeMaps.isEmpty();
    }

    /** Whether a read may conflict with any. */
    boolean hasChanges() {
        return hasChanges;
    }

    /** Those that concern a key, or with null all. */
    void settle(byte @Nullable [] key) throws Exception {
        if (isEmpty()) {
            return;
        }
        List<ThrowingRunnable<Exception>> due = new ArrayList<>(ofWholeMaps);
        ofWholeMaps.clear();
        if (key == null) {
            byKey.values().forEach(due::addAll);
            byKey.clear();
        } else {
            due.addAll(requireNonNullElse(byKey.remove(ByteBuffer.wrap(key)), List.of()));
        }
        hasChanges &= !byKey.isEmpty();
        for (ThrowingRunnable<Exception> each : due) {
            each.run();
        }
    }
}
