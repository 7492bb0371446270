package io.piotree.chronicle;

import static java.util.Objects.requireNonNull;

import io.piotree.Codec;
import java.util.function.Supplier;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.BytesMarshallable;

/**
 * Stores an object as exactly the bytes that its {@code writeMarshallable} writes. It is meant for values: Chronicle
 * writes numbers little-endian, so as keys they would not sort in a useful order.
 *
 * <p>Decoding is refused if {@code readMarshallable} leaves bytes unread, since writing that object back would drop
 * them. It is also refused if Chronicle reports a read past the end, which it does not for a single byte or a string
 * that is wholly missing. A class that gains a field should test {@code readRemaining()} before it reads that.
 *
 * @param <T> the type of the objects
 */
public final class MarshallableCodec<T extends BytesMarshallable> implements Codec<T> {
    private final Supplier<? extends T> factory;

    /** The factory gives a new, blank object for each decoding, as {@code Trade::new} does. */
    public MarshallableCodec(Supplier<? extends T> factory) {
        this.factory = requireNonNull(factory, "factory");
    }

    @Override
    public byte[] encode(T object) {
        Bytes<byte[]> out = Bytes.allocateElasticOnHeap();
        try {
            object.writeMarshallable(out);
            return out.toByteArray();
        } finally {
            out.releaseLast();
        }
    }

    @Override
    public T decode(byte[] bytes) {
        T object = factory.get();
        Bytes<byte[]> in = Bytes.wrapForRead(bytes);
        long unread;
        try {
            object.readMarshallable(in);
            unread = in.readRemaining();
        } catch (RuntimeException e) {
            // Chronicle has several exceptions for bad bytes, and some have no message.
            throw new IllegalArgumentException(refusal(bytes, object) + ": " + e, e);
        } finally {
            in.releaseLast();
        }
        if (unread != 0) {
            throw new IllegalArgumentException(refusal(bytes, object) + ": it left " + unread + " of them unread");
        }
        return object;
    }

    private static String refusal(byte[] bytes, Object object) {
        return object.getClass().getName() + " cannot be read from these " + bytes.length + " bytes";
    }
}
