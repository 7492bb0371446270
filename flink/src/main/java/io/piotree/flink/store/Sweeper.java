package io.piotree.flink.store;

import io.piotree.KeyRange;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Removes what has expired from a table, in passes that its writes pay for. The store's own expiry would not do: a job
 * may be restored with another time to live, and a list's elements expire one by one. It runs on the task's thread, so
 * no write comes between its read and its delete.
 */
final class Sweeper {
    /** How many bytes it reads for each that is written. So about a quarter of a table may be dead. */
    private static final int PACE = 4;

    private static final int STEP_BYTES = 64 << 10;
    private static final int BYTES_AN_ENTRY = 32;

    private final Table table;
    private final Expiry expiry;

    private long credit;
    private boolean isStepping;

    /** Null between passes. */
    private byte @Nullable [] next;

    /** Nothing that the latest pass has left was updated before this. */
    private long oldest = Long.MIN_VALUE;

    Sweeper(Table table, Expiry expiry) {
        this.table = table;
        this.expiry = expiry;
    }

    void written(int bytes) {
        if (isStepping) {
            return;
        }
        credit += PACE * ((long) bytes + BYTES_AN_ENTRY);
        if (credit >= STEP_BYTES) {
            isStepping = true;
            try {
                step();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } finally {
                isStepping = false;
                credit = Math.min(credit, 0);
            }
        }
    }

    private void step() throws IOException {
        TimeToLive timeToLive = expiry.timeToLive();
        long now = timeToLive.now();
        if (next == null) {
            // By then there is enough to remove to repay a pass.
            if (!timeToLive.hasPassed(oldest, now - timeToLive.millis() / 8)) {
                return;
            }
            next = Write.NOTHING;
            oldest = now;
        }
        try (Walk walk = table.walk(table.latest(), KeyRange.from(next))) {
            boolean more;
            while ((more = walk.next()) && credit > 0) {
                visit(walk.key(), walk.value(), now);
            }
            next = more ? walk.key() : null;
        }
    }

    private void visit(byte[] key, byte[] value, long now) throws IOException {
        credit -= key.length + (long) value.length + BYTES_AN_ENTRY;
        byte[] surviving = expiry.surviving(value, now);
        if (surviving == null) {
            table.delete(key);
            return;
        } else if (surviving.length < value.length) {
            table.put(key, surviving);
        }
        oldest = Math.min(oldest, expiry.updated(surviving));
    }
}
