package io.piotree.recovery;

import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Operation.Kind;
import java.util.ArrayList;
import java.util.List;

/**
 * The paper's logical redo record: ranges that are deleted and then operations, all applied together.
 *
 * @param time the store's time has reached this. Unless it is 0 the record has nothing else.
 */
public record LogicalRedo(List<Operation> operations, List<FlushRange> ranges, long time) {
    // What follows the kind of a tagged operation.
    private static final int RANGE = 0;
    private static final int OPERATION = 1;
    private static final int TIME = 2;

    /** Says that a flush is about to take what was logged before it, so that a follower folds nothing across it. */
    public static final LogicalRedo FLUSH_MARK = of(List.of());

    /** Recovery holds one record in memory at a time, so a batch is logged in parts of about this length. */
    private static final int PART_BYTES = 4 << 10;

    public static LogicalRedo of(List<Operation> operations) {
        return of(List.of(), operations);
    }

    public static LogicalRedo of(List<FlushRange> ranges, List<Operation> operations) {
        return new LogicalRedo(operations, ranges, 0);
    }

    public static LogicalRedo deleting(List<FlushRange> ranges) {
        return of(ranges, List.of());
    }

    public static LogicalRedo ofTime(long time) {
        return new LogicalRedo(List.of(), List.of(), time);
    }

    public boolean isEmpty() {
        return operations.isEmpty() && ranges.isEmpty();
    }

    /** The ranges have the first part to themselves, so that the LSN of the operations is later than theirs. */
    public Encoder encode() {
        int length = 0;
        for (Operation operation : operations) {
            length += Operation.OVERHEAD + operation.key().length + operation.value().length;
        }
        Encoder out = new Encoder(length);
        for (FlushRange range : ranges) {
            range.encodeKeys(head(out, range.tree(), Kind.TAGGED).number(RANGE));
        }
        int partBytes = 1;
        for (Operation operation : operations) {
            out.cutAfter(partBytes);
            partBytes = PART_BYTES;
            head(out, operation.tree(), operation.kind());
            (operation.kind() == Kind.TAGGED ? out.number(OPERATION) : out).bytes(operation.key());
            if (operation.kind() != Kind.DELETE) {
                out.bytes(operation.value());
            }
        }
        return time == 0 ? out : head(out, 0, Kind.TAGGED).number(TIME).number(time);
    }

    private static Encoder head(Encoder out, int tree, Kind kind) {
        return out.number((long) tree << 2 | kind.code());
    }

    static LogicalRedo decode(Decoder in) throws DamagedFileException {
        List<Operation> operations = new ArrayList<>(1);
        List<FlushRange> ranges = new ArrayList<>();
        long time = 0;
        while (in.hasMore()) {
            int head = in.number(Integer.MAX_VALUE);
            Kind kind = Kind.of(head & 3);
            switch (kind == Kind.TAGGED ? in.number(TIME) : OPERATION) {
                case RANGE -> ranges.add(FlushRange.decodeKeys(head >>> 2, in));
                case TIME -> time = in.number();
                default -> operations.add(decodeOperation(kind, head >>> 2, in));
            }
        }
        if (!operations.isEmpty() && !ranges.isEmpty()) {
            throw in.damage("a record has both operations and ranges");
        }
        return new LogicalRedo(operations, ranges, time);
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
