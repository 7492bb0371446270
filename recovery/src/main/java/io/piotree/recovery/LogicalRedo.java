package io.piotree.recovery;

import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Operation.Kind;
import java.util.ArrayList;
import java.util.List;

/** The paper's logical redo record: operations that are applied together, or else ranges that are deleted. */
public record LogicalRedo(List<Operation> operations, List<FlushRange> ranges) {
    /** In the place of an operation's kind. */
    private static final int RANGE = 3;

    /** Recovery holds one record in memory at a time, so a batch is logged in parts of about this length. */
    private static final int PART_BYTES = 4 << 10;

    public static LogicalRedo of(List<Operation> operations) {
        return new LogicalRedo(operations, List.of());
    }

    public static LogicalRedo deleting(List<FlushRange> ranges) {
        return new LogicalRedo(List.of(), ranges);
    }

    public Encoder encode() {
        int length = 0;
        for (Operation operation : operations) {
            length += Operation.OVERHEAD + operation.key().length + operation.value().length;
        }
        Encoder out = new Encoder(length);
        for (Operation operation : operations) {
            out.cutAfter(PART_BYTES);
            out.number((long) operation.tree() << 2 | operation.kind().code()).bytes(operation.key());
            if (operation.kind() != Kind.DELETE) {
                out.bytes(operation.value());
            }
        }
        for (FlushRange range : ranges) {
            range.encodeKeys(out.number((long) range.tree() << 2 | RANGE));
        }
        return out;
    }

    static LogicalRedo decode(Decoder in) throws DamagedFileException {
        List<Operation> operations = new ArrayList<>(1);
        List<FlushRange> ranges = new ArrayList<>();
        while (in.hasMore()) {
            int head = in.number(Integer.MAX_VALUE);
            if ((head & 3) == RANGE) {
                ranges.add(FlushRange.decodeKeys(head >>> 2, in));
            } else {
                operations.add(decodeOperation(Kind.of(head & 3), head >>> 2, in));
            }
        }
        if (!operations.isEmpty() && !ranges.isEmpty()) {
            throw in.damage("a record has both operations and ranges");
        }
        return new LogicalRedo(operations, ranges);
    }

    private static Operation decodeOperation(Kind kind, int tree, Decoder in) throws DamagedFileException {
        byte[] key = in.bytes();
        Operation operation =
                kind == Kind.DELETE ? Operation.delete(tree, key) : new Operation(kind, tree, key, in.bytes());
        if (key.length > Operation.MAX_KEY || operation.value().length > Operation.MAX_LOGGED_VALUE) {
            throw in.damage("an operation's key or value is too long");
        }
        return operation;
    }
}
