package io.piotree.trace.replay;

import io.piotree.trace.model.Operation;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An operation with the keys that it touches.
 *
 * @param low a write's entry, or the least key of a read
 * @param end the least key above those of a read, or null if there is none or it is a write
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
record Step(Operation operation, byte[] low, byte @Nullable [] end) {
    static Step of(Operation operation) {
        return operation instanceof Operation.Read read
                ? new Step(read, read.from().low(), read.to().end())
                : new Step(operation, ((Operation.Write) operation).entry(), null);
    }

    /** Whether their order matters: one writes an entry that the other writes, or that lies within its bounds. */
    boolean conflictsWith(Step other) {
        return operation.index() == other.operation.index()
                && (isWriteTouchedBy(other) || other.isWriteTouchedBy(this));
    }

    private boolean isWriteTouchedBy(Step other) {
        if (operation.kind().isRead()) {
            return false;
        } else if (!other.operation.kind().isRead()) {
            return Arrays.equals(low, other.low);
        }
        return Arrays.compareUnsigned(low, other.low) >= 0
                && (other.end == null || Arrays.compareUnsigned(low, other.end) < 0);
    }
}
