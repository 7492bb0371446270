package io.piotree.engine.backup;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.History;
import io.piotree.entry.Keys;
import io.piotree.entry.Tag;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Walks a piece, whose stream has for each entry:
 *
 * <pre>
 * number bytes that its key shares with the last, number (the other bytes' count &lt;&lt; 2 | kind), those bytes
 * bytes value with its tag, but for a delete
 * </pre>
 */
final class PieceEntries implements EntryCursor {
    private final FrameReader in;
    private final Bounds range;
    private byte @Nullable [] last;

    PieceEntries(FrameReader in, Bounds range) {
        this.in = in;
        this.range = range;
    }

    /** Takes the key that was written before, or {@link Keys#LEAST}. Returns this one. */
    static byte[] write(FrameWriter out, byte[] last, Entry entry) throws IOException {
        byte[] key = entry.key();
        int shared = Keys.commonPrefix(last, 0, last.length, key, 0, key.length);
        out.number(shared).number((key.length - shared) << 2 | entry.kind().code());
        out.write(key, shared);
        if (!entry.isDelete()) {
            out.bytes(entry.valueToRead());
        }
        return key;
    }

    /** Each stays as it is. */
    @Override
    public @Nullable Entry next() throws IOException {
        if (!in.hasMore()) {
            return null;
        }
        byte[] before = last == null ? Keys.LEAST : last;
        int shared = in.number(0, before.length);
        int head = in.number(0, (Operation.MAX_KEY - shared) << 2 | 3);
        byte[] key = Arrays.copyOf(before, shared + (head >> 2));
        in.read(key, shared);
        if (!range.contains(key) || (last != null && !Keys.isBelow(last, key))) {
            throw in.damage("a key is out of order, or out of its range");
        }
        last = key;
        Kind kind = Kind.of(head & 3);
        byte[] value = kind == Kind.DELETE ? Keys.LEAST : in.bytes(History.LONGEST + Tag.BYTES);
        Entry entry = Entry.of(new Operation(kind, 0, key, value));
        if (entry.isOutside() || !entry.isPossible() || entry.isOperands()) {
            throw in.damage("an entry is of no known kind");
        }
        return entry;
    }
}
