package io.piotree.engine.read;

import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.OutsideValue;
import io.piotree.tree.node.ValueReader;
import io.piotree.tree.search.ScanMemory;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A scan's entries, whose outside values are read in batches. It runs ahead of the scan only once that has asked for
 * such a value, and twice as far each time. One user at a time.
 */
final class ValuesAhead implements EntryCursor {
    private static final int FIRST_BYTES = 32 << 10;
    private static final int MOST_BYTES = 1 << 20;
    /** It looks through so much of other entries for more such values. */
    private static final int MOST_ENTRY_BYTES = 16 << 10;

    private final EntryCursor source;
    private final ValueReader reader;
    private final ScanMemory memory;
    private final Map<OutsideValue, byte[]> values = new HashMap<>();

    /** The entries that have been taken from the source, and are yet to be shown. */
    private @Nullable Deque<Entry> ahead;

    private boolean sourceEnded;
    /** The source's, kept until the scan gets that far. */
    private @Nullable IOException failure;

    private int nextBytes = FIRST_BYTES;
    private long held;

    ValuesAhead(EntryCursor source, ValueReader reader, ScanMemory memory) {
        this.source = source;
        this.reader = reader;
        this.memory = memory;
    }

    @Override
    public @Nullable Entry next() throws IOException {
        if (ahead == null) {
            return source.next();
        }
        Entry entry = ahead.pollFirst();
        if (entry != null) {
            return entry;
        } else if (failure != null) {
            throw failure;
        }
        ahead = null;
        release();
        return sourceEnded ? null : source.next();
    }

    /** Takes the value of the entry that it last showed, which is no longer valid afterwards. */
    byte[] read(OutsideValue wanted) throws IOException {
        if (ahead == null && !memory.isShort()) {
            runAhead(wanted);
        }
        byte[] value = values.remove(wanted);
        return value != null ? value : reader.readAll(List.of(wanted), false).get(0);
    }

    @Override
    public void close() {
        release();
        source.close();
    }

    private void runAhead(OutsideValue first) {
        List<OutsideValue> wanted = new ArrayList<>(List.of(first));
        Deque<Entry> entries = new ArrayDeque<>();
        long entryBytes = 0;
        long bytes = first.length();
        try {
            while (bytes < nextBytes && !sourceEnded && entryBytes < MOST_ENTRY_BYTES) {
                Entry entry = source.next();
                sourceEnded = entry == null;
                if (entry != null) {
                    OutsideValue value = entry.kind() == Kind.PUT_OUTSIDE ? reader.of(entry) : null;
                    entries.addLast(entry.copy());
                    entryBytes += (long) entry.keyLength() + entry.valueLength();
                    bytes += value == null ? 0 : value.length();
                    if (value != null && value.length() <= MOST_BYTES) {
                        wanted.add(value);
                    }
                }
            }
        } catch (IOException | RuntimeException | Error e) {
            failure = e instanceof IOException io ? io : new IOException(e);
        }
        ahead = entries;
        nextBytes = Math.min(MOST_BYTES, 2 * nextBytes);
        if (wanted.size() > 1) {
            fetch(wanted);
        }
    }

    private void fetch(List<OutsideValue> wanted) {
        try {
            Iterator<byte[]> read = reader.readAll(wanted, false).iterator();
            wanted.forEach(value -> values.put(value, read.next()));
            held = wanted.stream().mapToLong(OutsideValue::length).sum();
            memory.add(held);
        } catch (IOException e) {
            // Each is then read alone, so that only a bad one fails, and only if it is asked for.
        }
    }

    private void release() {
        values.clear();
        memory.add(-held);
        held = 0;
    }
}
