package io.piotree.flink.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.jspecify.annotations.Nullable;

/** Finds what has expired in a table's values. One thread uses it. */
public final class Expiry {
    private final Layout layout;
    private final TimeToLive timeToLive;
    private final TypeSerializer<?> elements;

    /** The serializer is that of a list's elements, with their times. */
    public Expiry(Layout layout, TimeToLive timeToLive, TypeSerializer<?> elements) {
        this.layout = layout;
        this.timeToLive = timeToLive;
        this.elements = elements.duplicate();
    }

    public Expiry duplicate() {
        return new Expiry(layout, timeToLive, elements);
    }

    public TimeToLive timeToLive() {
        return timeToLive;
    }

    /** The value itself; or a list without its first elements; or null if all of it has expired. */
    public byte @Nullable [] surviving(byte[] value, long now) throws IOException {
        if (!timeToLive.hasPassed(updated(value), now)) {
            return value;
        } else if (layout != Layout.LIST) {
            return null;
        }
        DataInputDeserializer in = new DataInputDeserializer(value);
        while (in.available() > 0) {
            int at = in.getPosition();
            if (!timeToLive.hasPassed(ByteBuffer.wrap(value).getLong(at + 1), now)) {
                return Arrays.copyOfRange(value, at, value.length);
            }
            in.readByte();
            elements.deserialize(in);
        }
        return null;
    }

    /** Of a list, when its first element was. */
    long updated(byte[] value) {
        // A savepoint of RocksDB's has a null in place of each entry of a map that had expired.
        boolean isNull = layout == Layout.MAP && value[0] != 0;
        return isNull ? Long.MIN_VALUE : ByteBuffer.wrap(value).getLong(layout == Layout.VALUE ? 0 : 1);
    }
}
