package io.piotree.entry;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A tree's merger, as the engine sees it. It changes neither argument, and may throw anything. */
public interface Fold {
    /** The value once an operand has been merged into it. Null stands for an absent key. */
    byte[] apply(byte @Nullable [] value, byte[] operand);

    /** Whether merging one operand into another gives an operand that does the work of both. */
    boolean isAssociative();

    /** One operand for several, or null if they cannot be combined. By halves, so that long ones are seldom copied. */
    default byte @Nullable [] combine(List<byte[]> operands) {
        if (operands.size() == 1) {
            return operands.get(0);
        } else if (!isAssociative()) {
            return null;
        }
        byte[] older = combine(operands.subList(0, operands.size() / 2));
        byte[] newer = combine(operands.subList(operands.size() / 2, operands.size()));
        try {
            return older == null || newer == null ? null : apply(older, newer);
        } catch (Exception | Error e) {
            // It is met again, and reported, when they are applied one by one.
            return null;
        }
    }
}
