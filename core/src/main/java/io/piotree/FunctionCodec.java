package io.piotree;

import static java.util.Objects.requireNonNull;

import java.util.OptionalInt;
import java.util.function.Function;

/** A codec made of two functions. */
record FunctionCodec<T>(OptionalInt fixedLength, Function<T, byte[]> encoder, Function<byte[], T> decoder)
        implements Codec<T> {
    @Override
    public byte[] encode(T object) {
        return encoder.apply(requireNonNull(object, "a codec cannot encode null"));
    }

    @Override
    public T decode(byte[] bytes) {
        return requireNonNull(decoder.apply(requireNonNull(bytes, "bytes")), "a codec must not decode to null");
    }
}
