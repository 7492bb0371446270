package io.piotree;

import static java.util.Objects.requireNonNull;

import java.util.OptionalInt;
import java.util.function.Function;

/**
 * Turns objects into bytes and back. {@link Codecs} has the usual ones, and {@link #map} makes others from them.
 *
 * <p>A codec is safe across threads, and takes and gives no nulls. What it has written is stored data, so it must go on
 * reading that. A codec for keys must also give equal keys the same bytes, and others different ones; the order of
 * those bytes is the order of the keys.
 *
 * @param <T> the type of the objects
 */
public interface Codec<T> {
    /**
     * The object's bytes. The caller does not change them.
     *
     * @throws IllegalArgumentException if {@link #decode} could not give the object back
     */
    byte[] encode(T object);

    /**
     * The object that these bytes stand for. It may keep the array, but does not change it.
     *
     * @throws IllegalArgumentException if they are not an encoding
     */
    T decode(byte[] bytes);

    /**
     * The length of every encoding, if there is one; by default there is not. A {@linkplain Codecs#tuple tuple} stores
     * such a component more compactly, so the answer is part of the stored data and must never change.
     */
    default OptionalInt fixedLength() {
        return OptionalInt.empty();
    }

    /**
     * A codec for another type, which has this one's bytes and order. For example, {@code
     * Codecs.LONG.map(LocalDate::ofEpochDay, LocalDate::toEpochDay)}.
     *
     * @param wrap is applied after decoding
     * @param unwrap is its inverse, and is applied before encoding
     */
    default <U> Codec<U> map(Function<? super T, ? extends U> wrap, Function<? super U, ? extends T> unwrap) {
        requireNonNull(wrap, "wrap");
        requireNonNull(unwrap, "unwrap");
        return new FunctionCodec<>(
                fixedLength(), object -> encode(unwrap.apply(object)), bytes -> wrap.apply(decode(bytes)));
    }
}
