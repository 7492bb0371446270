package io.piotree;

import static java.util.Objects.requireNonNull;

import io.piotree.Codecs.Tuple;
import io.piotree.entry.Bounds;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentNavigableMap;

/**
 * The encoding of a tuple: a head for the first component, then the second's bytes. Heads sort as their components do
 * and none is a prefix of another, so the second component only ever breaks ties.
 *
 * <p>A component of fixed length is its own head. Any other has each 00 written as 00 FF, and ends with 00 00.
 */
final class Concatenation<A, B> implements Codecs.TupleCodec<A, B> {
    private static final byte ESCAPE = 0;
    private static final byte END = 0;
    private static final byte ZERO = (byte) 0xff;

    private final Codec<A> firstCodec;
    private final Codec<B> secondCodec;
    private final OptionalInt headLength;

    Concatenation(Codec<A> firstCodec, Codec<B> secondCodec) {
        this.firstCodec = firstCodec;
        this.secondCodec = secondCodec;
        this.headLength = firstCodec.fixedLength();
    }

    @Override
    public byte[] encode(Tuple<A, B> tuple) {
        return encode(tuple.first(), tuple.second());
    }

    @Override
    public byte[] encode(A first, B second) {
        return join(head(first), secondCodec.encode(requireNonNull(second, "second")));
    }

    @Override
    public Tuple<A, B> decode(byte[] bytes) {
        if (headLength.isPresent()) {
            int length = headLength.getAsInt();
            if (bytes.length < length) {
                throw new IllegalArgumentException(
                        "a tuple of " + bytes.length + " bytes is too short for its first component of " + length);
            }
            return new Tuple<>(firstCodec.decode(Arrays.copyOf(bytes, length)), second(bytes, length));
        }
        ByteArrayOutputStream first = new ByteArrayOutputStream();
        for (int at = 0; at + 1 < bytes.length; at++) {
            byte next = bytes[at];
            if (next == ESCAPE && bytes[++at] != ZERO) {
                if (bytes[at] != END) {
                    throw new IllegalArgumentException("a tuple has an unknown escape at offset " + (at - 1));
                }
                return new Tuple<>(firstCodec.decode(first.toByteArray()), second(bytes, at + 1));
            }
            first.write(next);
        }
        throw new IllegalArgumentException("a tuple's first component has no end");
    }

    @Override
    public OptionalInt fixedLength() {
        OptionalInt rest = secondCodec.fixedLength();
        return headLength.isPresent() && rest.isPresent()
                ? OptionalInt.of(headLength.getAsInt() + rest.getAsInt())
                : OptionalInt.empty();
    }

    @Override
    public KeyRange range(A first) {
        return KeyRange.prefix(head(first));
    }

    @Override
    public KeyRange range(A first, KeyRange seconds) {
        byte[] head = head(first);
        Bounds inner = seconds.bounds(false);
        byte[] low = join(head, inner.low());
        byte[] innerHigh = inner.high();
        byte[] high = innerHigh == null ? KeyRange.prefix(head).bounds(false).high() : join(head, innerHigh);
        return KeyRange.of(new Bounds(low, high, false));
    }

    @Override
    public <V> ConcurrentNavigableMap<B, V> asMap(PioTree tree, A first, Codec<V> valueCodec) {
        byte[] head = head(first).clone();
        Codec<B> keyCodec = new FunctionCodec<>(
                OptionalInt.empty(), second -> join(head, secondCodec.encode(second)), key -> second(key, head.length));
        return new TreeBytes(requireNonNull(tree, "tree")).asMap(keyCodec, valueCodec, KeyRange.prefix(head));
    }

    private byte[] head(A first) {
        byte[] bytes = firstCodec.encode(requireNonNull(first, "first"));
        if (headLength.isPresent()) {
            if (bytes.length != headLength.getAsInt()) {
                throw new IllegalArgumentException("the first component's codec has a fixed length of "
                        + headLength.getAsInt() + " bytes, but gave " + bytes.length);
            }
            return bytes;
        }
        ByteArrayOutputStream head = new ByteArrayOutputStream(bytes.length + 2);
        for (byte next : bytes) {
            head.write(next);
            if (next == ESCAPE) {
                head.write(ZERO);
            }
        }
        head.write(ESCAPE);
        head.write(END);
        return head.toByteArray();
    }

    private B second(byte[] bytes, int from) {
        return secondCodec.decode(Arrays.copyOfRange(bytes, from, bytes.length));
    }

    private static byte[] join(byte[] head, byte[] rest) {
        byte[] joined = Arrays.copyOf(head, head.length + rest.length);
        System.arraycopy(rest, 0, joined, head.length, rest.length);
        return joined;
    }
}
