package io.piotree.engine;

import io.piotree.recovery.Encoder;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Allocation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Operations on their way into the log, as one record.
 *
 * @param bytes about what they add to the OPQ
 * @param values the space of their outside values, if they have any
 * @param reads what must not have changed, if the write depends on anything
 */
record Write(
        List<Operation> operations,
        Encoder record,
        long bytes,
        boolean onlyDeletes,
        @Nullable Allocation values,
        @Nullable ReadSet reads) {
    static Write of(List<Operation> operations, @Nullable Allocation values, @Nullable ReadSet reads) {
        long bytes = 0;
        boolean onlyDeletes = true;
        for (Operation operation : operations) {
            bytes += Settings.batchBytes(operation.key().length, operation.value().length);
            onlyDeletes &= operation.kind() == Kind.DELETE;
        }
        return new Write(operations, Operation.encode(operations), bytes, onlyDeletes, values, reads);
    }

    void keepValues() {
        if (values != null) {
            values.keep();
        }
    }
}
