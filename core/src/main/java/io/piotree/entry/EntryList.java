package io.piotree.entry;

import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Entries in ascending order, packed into one array that grows. */
public final class EntryList {
    private byte[] bytes;
    // Entry i is its key and then its value, from starts[i] to starts[i + 1].
    private int[] starts = new int[17];
    private int[] keyLengthsAndKinds = new int[16];
    private int size;
    private int likelyBytes;

    public EntryList() {
        this(256);
    }

    public EntryList(int expectedBytes) {
        bytes = new byte[expectedBytes];
    }

    /** One that goes straight to this many bytes once it has an eighth of them, and so is seldom copied. */
    public static EntryList growingTo(int likelyBytes) {
        EntryList list = new EntryList();
        list.likelyBytes = likelyBytes;
        return list;
    }

    public void add(Entry entry) {
        int at = append(entry.kind(), entry.keyLength(), entry.valueLength());
        entry.copyKey(bytes, at);
        entry.copyValue(bytes, at + entry.keyLength());
    }

    public void add(Operation operation) {
        add(operation.kind(), operation.key(), operation.value());
    }

    public void add(Kind kind, byte[] key, byte[] value) {
        int at = append(kind, key.length, value.length);
        System.arraycopy(key, 0, bytes, at, key.length);
        System.arraycopy(value, 0, bytes, at + key.length, value.length);
    }

    /** Adds a delete that outlives shrinks, for a key whose absence would prove nothing. */
    public void addLastingDelete(byte[] key) {
        add(Kind.DELETE, key, new byte[1]);
    }

    private int append(Kind kind, int keyLength, int valueLength) {
        int at = starts[size];
        int end = at + keyLength + valueLength;
        if (end > bytes.length) {
            boolean leaps = end >= likelyBytes / 8 && end <= likelyBytes;
            bytes = Arrays.copyOf(bytes, leaps ? likelyBytes : Math.max(end, 2 * bytes.length));
        }
        if (size == keyLengthsAndKinds.length) {
            keyLengthsAndKinds = Arrays.copyOf(keyLengthsAndKinds, 2 * size);
            starts = Arrays.copyOf(starts, 2 * size + 1);
        }
        keyLengthsAndKinds[size] = keyLength << 2 | kind.code();
        starts[++size] = end;
        return at;
    }

    /** A new list of the entries from this index on. */
    public EntryList from(int first) {
        return copy(first, size);
    }

    /** A new list of the first so many, or of all if there are fewer. */
    public EntryList upTo(int count) {
        return copy(0, Math.min(count, size));
    }

    private EntryList copy(int from, int to) {
        EntryList part = new EntryList();
        for (int i = from; i < to; i++) {
            int length = starts[i + 1] - starts[i];
            int at = part.append(kind(i), keyLength(i), length - keyLength(i));
            System.arraycopy(bytes, starts[i], part.bytes, at, length);
        }
        return part;
    }

    public void clear() {
        size = 0;
    }

    public int size() {
        return size;
    }

    /** The array that the offsets refer to, until the next entry is added. */
    public byte[] array() {
        return bytes;
    }

    /** Where entry {@code i} starts, which is also where the one before it ends. */
    public int offset(int i) {
        return starts[i];
    }

    public int keyLength(int i) {
        return keyLengthsAndKinds[i] >>> 2;
    }

    public int valueLength(int i) {
        return starts[i + 1] - starts[i] - keyLength(i);
    }

    public Kind kind(int i) {
        return Kind.of(keyLengthsAndKinds[i] & 3);
    }

    /** As {@link Entry#payloadLength}. */
    public int payloadLength(int i) {
        return valueLength(i) - Tag.lengthOn(keyLengthsAndKinds[i] & 3, valueLength(i));
    }

    /** As {@link Entry#expiry}. */
    public long expiry(int i) {
        return payloadLength(i) == valueLength(i) ? Tag.NEVER : Tag.expiryAt(bytes, starts[i + 1]);
    }

    public byte[] key(int i) {
        return Arrays.copyOfRange(bytes, starts[i], starts[i] + keyLength(i));
    }

    public byte[] value(int i) {
        return Arrays.copyOfRange(bytes, starts[i] + keyLength(i), starts[i + 1]);
    }

    public int count(Kind kind, int from, int to) {
        int count = 0;
        for (int i = from; i < to; i++) {
            count += kind(i) == kind ? 1 : 0;
        }
        return count;
    }

    public int commonPrefix(int i, int j) {
        return Keys.commonPrefix(bytes, starts[i], keyLength(i), bytes, starts[j], keyLength(j));
    }

    /** The shortest key that is above entry {@code i - 1} and not above entry {@code i}. */
    public byte[] fenceBefore(int i) {
        return Arrays.copyOfRange(bytes, starts[i], starts[i] + commonPrefix(i - 1, i) + 1);
    }

    /** Has the view show entry {@code i}, and returns it. That holds until the list is cleared. */
    public Entry show(int i, Entry view) {
        int valueAt = starts[i] + keyLength(i);
        view.viewKey(bytes, starts[i], valueAt - starts[i]);
        view.viewValue(keyLengthsAndKinds[i] & 3, bytes, valueAt, starts[i + 1] - valueAt);
        return view;
    }

    public EntryCursor cursor(int from, int to) {
        return new EntryCursor() {
            private final Entry entry = new Entry();
            private int next = from;

            @Override
            public @Nullable Entry next() {
                return next == to ? null : show(next++, entry);
            }
        };
    }
}
