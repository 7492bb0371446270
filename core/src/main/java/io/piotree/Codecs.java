package io.piotree;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Codecs whose bytes sort as their objects do, so each serves for keys and for values. No encoding will change. */
public final class Codecs {
    /** The array itself, not a copy. */
    public static final Codec<byte[]> BYTES = new FunctionCodec<>(OptionalInt.empty(), bytes -> bytes, bytes -> bytes);

    /**
     * UTF-8, which sorts by code point. That differs from {@link String#compareTo} only in putting characters above
     * U+FFFF after all others. A string with an unpaired surrogate is refused.
     */
    public static final Codec<String> STRING = BYTES.map(Codecs::fromUtf8, Codecs::toUtf8);

    /** Four bytes, big-endian, with the sign bit inverted. */
    public static final Codec<Integer> INT = fixed(
            "an int",
            Integer.BYTES,
            (out, number) -> out.putInt(number ^ Integer.MIN_VALUE),
            in -> in.getInt() ^ Integer.MIN_VALUE);

    /** Eight bytes, big-endian, with the sign bit inverted. */
    public static final Codec<Long> LONG = fixed(
            "a long",
            Long.BYTES,
            (out, number) -> out.putLong(number ^ Long.MIN_VALUE),
            in -> in.getLong() ^ Long.MIN_VALUE);

    /**
     * Sixteen bytes, big-endian. They sort as the UUID's text does, and not as {@link java.util.UUID#compareTo}, which
     * compares signed halves.
     */
    public static final Codec<UUID> UUID = fixed(
            "a UUID",
            2 * Long.BYTES,
            (out, id) -> out.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits()),
            in -> new UUID(in.getLong(), in.getLong()));

    private Codecs() {}

    /** A codec for pairs, which sort by their first component and then by their second. Either may be a tuple. */
    public static <A, B> TupleCodec<A, B> tuple(Codec<A> first, Codec<B> second) {
        return new Concatenation<>(requireNonNull(first, "first"), requireNonNull(second, "second"));
    }

    /**
     * Two objects, neither of them null.
     *
     * @param <A> the type of the first
     * @param <B> the type of the second
     * @param first what tuples sort by
     * @param second what breaks ties
     */
    public record Tuple<A, B>(A first, B second) {
        public Tuple {
            requireNonNull(first, "first");
            requireNonNull(second, "second");
        }
    }

    /**
     * A codec for tuples, which also finds those that share a first component. A non-unique index is a tree whose keys
     * are tuples of the indexed value and the row's key.
     *
     * @param <A> the type of the first component
     * @param <B> the type of the second
     */
    public sealed interface TupleCodec<A, B> extends Codec<Tuple<A, B>> permits Concatenation {
        /** The bytes of the tuple of these components. */
        byte[] encode(A first, B second);

        /** The keys of the tuples with this first component, and of no others. */
        KeyRange range(A first);

        /**
         * The keys of the tuples with this first component whose second, once encoded, is in the range. For a tuple
         * that ends in another, {@code outer.range(a, inner.range(b))} has the keys that start with both.
         */
        KeyRange range(A first, KeyRange seconds);

        /**
         * The tree's entries in {@link #range(Object)}, keyed by their second component. In all else it is like the map
         * of a whole tree.
         */
        <V> ConcurrentNavigableMap<B, V> asMap(PioTree tree, A first, Codec<V> valueCodec);
    }

    private static <T> Codec<T> fixed(
            String what, int length, BiConsumer<ByteBuffer, T> writer, Function<ByteBuffer, T> reader) {
        Function<T, byte[]> encoder = object -> {
            ByteBuffer out = ByteBuffer.allocate(length);
            writer.accept(out, object);
            return out.array();
        };
        return new FunctionCodec<>(OptionalInt.of(length), encoder, bytes -> {
            if (bytes.length != length) {
                throw new IllegalArgumentException(what + " takes " + length + " bytes, not " + bytes.length);
            }
            return reader.apply(ByteBuffer.wrap(bytes));
        });
    }

    // String.getBytes alone would write '?' for an unpaired surrogate, and so make two keys one.
    private static byte[] toUtf8(String text) {
        for (int at = 0; at < text.length(); ) {
            int point = text.codePointAt(at);
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                throw new IllegalArgumentException(
                        "the string has an unpaired surrogate at index " + at + ", which UTF-8 cannot hold");
            }
            at += Character.charCount(point);
        }
        return text.getBytes(UTF_8);
    }

    private static String fromUtf8(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        try {
            return UTF_8.newDecoder().decode(in).toString();
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException("the bytes are not UTF-8 at offset " + in.position(), e);
        }
    }
}
