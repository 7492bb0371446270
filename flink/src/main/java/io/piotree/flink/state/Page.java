package io.piotree.flink.state;

import io.piotree.Cursor;
import io.piotree.KeyRange;
import io.piotree.flink.store.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Some entries of one map, as they are stored. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record Page(byte[] prefix, List<Map.Entry<byte[], byte[]>> entries, int limit) {
    public static final int USUAL_LIMIT = 128;

    public static Page first(Table table, byte[] prefix, int limit) {
        return read(table, prefix, KeyRange.prefix(prefix), limit);
    }

    private static Page read(Table table, byte[] prefix, KeyRange range, int limit) {
        try (Cursor cursor = table.latest().scan(range)) {
            return read(cursor, prefix, limit);
        }
    }

    public static Page read(Cursor cursor, byte[] prefix, int limit) {
        List<Map.Entry<byte[], byte[]>> entries = new ArrayList<>();
        while (entries.size() < limit && cursor.next()) {
            entries.add(Map.entry(cursor.key(), cursor.value()));
        }
        return new Page(prefix, entries, limit);
    }

    public boolean isLast() {
        return entries.size() < limit;
    }

    /** Where the map's other entries are, or null if it has none. */
    public @Nullable KeyRange rest() {
        if (isLast()) {
            return null;
        }
        return within(prefix, end());
    }

    /** The least key after its last. */
    public byte[] end() {
        byte[] last = entries.get(entries.size() - 1).getKey();
        return Arrays.copyOf(last, last.length + 1);
    }

    /** The keys from {@code low} on that have the prefix, which starts with a key group and so is not all ones. */
    static KeyRange within(byte[] prefix, byte[] low) {
        int length = prefix.length;
        while (prefix[length - 1] == (byte) 0xff) {
            length--;
        }
        byte[] end = Arrays.copyOf(prefix, length);
        end[length - 1]++;
        return KeyRange.between(low, end);
    }

    @Nullable
    Page next(Table table) {
        KeyRange rest = rest();
        return rest == null ? null : read(table, prefix, rest, USUAL_LIMIT);
    }
}
