package io.piotree.entry;

import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A view of one entry where it lies. Whoever owns the view moves it to another entry at will. One of operands does not
 * hide the key's older entry, and so may have a copy of that <i>beneath</i> it.
 */
public final class Entry {
    private byte[] keyBytes = Keys.LEAST;
    private int keyOffset;
    private int keyLength;
    private byte[] valueBytes = Keys.LEAST;
    private int valueOffset;
    private int valueLength;
    private int kind;
    private byte[] room = Keys.LEAST;
    private @Nullable Entry beneath;

    /** It shares the operation's arrays. */
    public static Entry of(Operation operation) {
        return new Entry().view(operation);
    }

    public Entry view(Operation operation) {
        viewKey(operation.key(), 0, operation.key().length);
        viewValue(operation.kind().code(), operation.value(), 0, operation.value().length);
        return this;
    }

    /** One that stays as it is. It shares what is beneath. */
    public Entry copy() {
        Entry copy = of(new Operation(kind(), 0, key(), value()));
        copy.beneath = beneath;
        return copy;
    }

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
        if (beneath != null) {
            beneath = null;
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

    /** Whether it is a put that never expires, with its value in it. */
    public boolean isPlain() {
        return kind == Kind.PUT.code();
    }

    public Tag.Holds holds() {
        return tagLength() == 0 ? Tag.Holds.VALUE : Tag.holdsAt(valueBytes, valueOffset + valueLength);
    }

    public boolean isOperands() {
        return holds() == Tag.Holds.OPERANDS;
    }

    /** What its tag says. */
    public long expiry() {
        return tagLength() == 0 ? Tag.NEVER : Tag.expiryAt(valueBytes, valueOffset + valueLength);
    }

    public @Nullable Entry beneath() {
        return beneath;
    }

    /** Whether it is operands, with only operands beneath. */
    public boolean isOpen() {
        return isOperands() && oldest().isOperands();
    }

    /** Takes the key's next older entry, which must stay as it is. Returns the oldest that it then has. */
    public Entry layOver(Entry older) {
        oldest().beneath = older;
        return older.oldest();
    }

    public Entry oldest() {
        Entry oldest = this;
        while (oldest.beneath != null) {
            oldest = oldest.beneath;
        }
        return oldest;
    }

    /** Its stored value without the tag. */
    public byte[] payload() {
        return Arrays.copyOfRange(valueBytes, valueOffset, valueOffset + payloadLength());
    }

    /** The same, but not a copy if it is the whole of its array. */
    public byte[] payloadToRead() {
        return payloadLength() == valueBytes.length ? valueBytes : payload();
    }

    public int payloadLength() {
        return valueLength - tagLength();
    }

    /** A stored value of these bytes and its tag. */
    public byte[] tagged(byte[] payload) {
        byte[] stored = tagLength() == 0 ? payload : Arrays.copyOf(payload, payload.length + Tag.BYTES);
        System.arraycopy(valueBytes, valueOffset + payloadLength(), stored, payload.length, tagLength());
        return stored;
    }

    /** For bytes that have not been checked. It does not look into an outside value. */
    public boolean isPossible() {
        return Tag.isPossible(kind, valueBytes, valueOffset + valueLength, valueLength)
                && (isOutside() || holds() == Tag.Holds.VALUE || Operands.isPossible(payload()));
    }

    private int tagLength() {
        return Tag.lengthOn(kind, valueLength);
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

    /** The same, but not a copy if it is the whole of its array. */
    public byte[] valueToRead() {
        return valueLength == valueBytes.length ? valueBytes : value();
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
