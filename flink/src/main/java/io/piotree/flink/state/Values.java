package io.piotree.flink.state;

import static java.util.Objects.requireNonNull;

import io.piotree.flink.store.Layout;
import io.piotree.flink.store.TimeToLive;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.jspecify.annotations.Nullable;

/**
 * Turns a state's values or elements into bytes and back. One thread uses it.
 *
 * <p>Given a time to live, it adds the time as it writes, and hides what has expired as it reads. That is for the
 * asynchronous API; under the other, Flink's own wrappers do both.
 */
public final class Values<T> {
    private final TypeSerializer<Object> serializer;
    private final @Nullable TimeToLive timeToLive;
    private final DataOutputSerializer out = new DataOutputSerializer(128);
    private final DataInputDeserializer in = new DataInputDeserializer();

    @SuppressWarnings("unchecked") // The factories say what it takes.
    private Values(TypeSerializer<?> serializer, @Nullable TimeToLive timeToLive) {
        this.serializer = (TypeSerializer<Object>) serializer;
        this.timeToLive = timeToLive;
    }

    public static <T> Values<T> of(TypeSerializer<T> serializer) {
        return new Values<>(serializer, null);
    }

    /** With a time to live, the serializer is one of {@link TtlValue}s. */
    public static <T> Values<T> of(TypeSerializer<?> serializer, @Nullable TimeToLive timeToLive) {
        return new Values<>(serializer, timeToLive);
    }

    public Values<T> duplicate() {
        return new Values<>(serializer.duplicate(), timeToLive);
    }

    boolean isTimed() {
        return timeToLive != null;
    }

    byte[] write(byte[] before, @Nullable T value) throws IOException {
        out.clear();
        out.write(before);
        add(value);
        return out.getCopyOfBuffer();
    }

    byte[] writeElements(List<T> elements) throws IOException {
        out.clear();
        for (T element : elements) {
            out.writeByte(Layout.COMMA);
            add(requireNonNull(element, "You cannot add null to a ListState."));
        }
        return out.getCopyOfBuffer();
    }

    /** Whether the value that starts there has expired, and is not to be shown. */
    boolean hides(byte[] bytes, int at) {
        return timeToLive != null && timeToLive.hides(ByteBuffer.wrap(bytes).getLong(at));
    }

    /** Whether or not it has expired. */
    @Nullable
    T read(byte[] bytes, int at) throws IOException {
        in.setBuffer(bytes, at, bytes.length - at);
        return take();
    }

    List<T> readElements(byte[] bytes) throws IOException {
        List<T> elements = new ArrayList<>();
        in.setBuffer(bytes);
        while (in.available() > 0) {
            in.readByte();
            boolean isHidden = hides(bytes, in.getPosition());
            T element = take();
            if (!isHidden) {
                elements.add(element);
            }
        }
        return elements;
    }

    private void add(@Nullable T value) throws IOException {
        serializer.serialize(timeToLive == null ? value : new TtlValue<>(value, timeToLive.now()), out);
    }

    @SuppressWarnings("unchecked")
    private @Nullable T take() throws IOException {
        Object stored = serializer.deserialize(in);
        return (T) (timeToLive == null ? stored : ((TtlValue<?>) stored).getUserValue());
    }
}
