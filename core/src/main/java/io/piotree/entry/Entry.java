package io.piotree.entry;

import io.piotree.recovery.Operation.Kind;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A view of one entry where it lies. Whoever owns the view moves it to another entry at will. */
public final class Entry {
    private byte[] keyBytes = Keys.LEAST;
    private int keyOffset;
    private int keyLength;
    private byte[] valueBytes = Keys.LEAST;
    private int valueOffset;
    private int valueLength;
    private int kind;
    private byte[] room = Keys.LEAST;

    // A walk mostly stays in one array, and storing a reference costs the collector's barriers.
    public void viewKey(byte[] bytes, int offset, int length) {
        if (keyBytes != bytes) {
            keyBytes = bytes;
        }
        keyOffset = offset;
        keyLength = length;
    }

    public void viewValue(int kindCode, byte[] bytes, int offset, int length) {
        if (valueBytes != bytes) {
            valueBytes = bytes;
        }
        kind = kindCode;
        valueOffset = offset;
        valueLength = length;
    }

    /** An array of at least this length, for what it is to show next. Reused, it stays in the processor's cache. */
    public byte[] room(int length) {
        if (room.length < length) {
            room = new byte[room.length == 0 ? length : length + length / 4];
        }
        return room;
    }

    public Kind kind() {
        return Kind.of(kind);
    }

    public boolean isDelete() {
        return kind == Kind.DELETE.code();
    }

    public boolean isOutside() {
        return kind == Kind.PUT_OUTSIDE.code();
    }

    /** Whether a shrink keeps it: a put, or a delete that has a value to mark it as lasting. */
    public boolean outlivesShrinks() {
        return kind() != Kind.DELETE || valueLength > 0;
    }

    public int keyLength() {
        return keyLength;
    }

    public int valueLength() {
        return valueLength;
    }

    public byte[] key() {
        return Arrays.copyOfRange(keyBytes, keyOffset, keyOffset + keyLength);
    }

    /** A copy of the value as it is stored, which for {@link Kind#PUT_OUTSIDE} is a reference. */
    public byte[] value() {
        return Arrays.copyOfRange(valueBytes, valueOffset, valueOffset + valueLength);
    }

    public int compareKey(Entry other) {
        return Keys.compare(keyBytes, keyOffset, keyLength, other.keyBytes, other.keyOffset, other.keyLength);
    }

    /** Of this and another, the one that a walk comes to first. The sign is -1 if that descends. */
    public Entry orNearer(@Nullable Entry other, int sign) {
        return other != null && sign * compareKey(other) > 0 ? other : this;
    }

    public int compareKey(byte[] key) {
        return Keys.compare(keyBytes, keyOffset, keyLength, key, 0, key.length);
    }

    public void copyKey(byte[] into, int at) {
        System.arraycopy(keyBytes, keyOffset, into, at, keyLength);
    }

    public void copyValue(byte[] into, int at) {
        System.arraycopy(valueBytes, valueOffset, into, at, valueLength);
    }

    long keyHead() {
        return Keys.head(keyBytes, keyOffset, keyLength);
    }
}
