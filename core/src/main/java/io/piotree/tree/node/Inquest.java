package io.piotree.tree.node;

import io.piotree.io.DamagedFileException;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataReader;
import io.piotree.storage.OutsideValue;
import io.piotree.storage.Span;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tells damage from a read that erred. To give up a segment loses its entries for good, so the evidence must be strong:
 * several reads fail in the same way while the rest of the device answers. Wrong bytes that come back the same are on
 * the medium, but a refusal may pass, and so must also have lasted.
 */
public final class Inquest {
    private static final int READS = 8;
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** Places all over the file are read. If over an eighth fail, a member of the volume is away. */
    private static final int SAMPLES = 32;

    private Inquest() {}

    /**
     * Returns null if the segment is damaged.
     *
     * @throws UnreadableNodeException if it is too soon to tell, or the device is in no state to
     * @throws DamagedFileException if the header is wrong too, which the store's mending will put right
     */
    public static @Nullable Segment read(SegmentRef ref, DataReader reader) throws IOException {
        try {
            return judge(ref, reader);
        } catch (DamagedFileException header) {
            throw header;
        } catch (IOException e) {
            throw new UnreadableNodeException(ref, e);
        }
    }

    /** The same for an outside value, which is not held whole. */
    public static boolean isDamaged(OutsideValue value, DataReader reader) throws IOException {
        SegmentRef ref = ValueReader.refOf(value);
        try {
            IOException refusal = null;
            for (int i = 0; i < READS; i++) {
                if (i == READS / 2) {
                    checkDevice(reader);
                }
                try {
                    value.verify(reader);
                    reader.data().badSpans().forget(ref.spanIn(reader.data()));
                    return false;
                } catch (IOException e) {
                    refusal = e instanceof DamagedFileException ? refusal : e;
                }
            }
            requireLasting(refusal, ref.spanIn(reader.data()), reader.data());
            return true;
        } catch (DamagedFileException header) {
            throw header;
        } catch (IOException e) {
            throw new UnreadableNodeException(ref, e);
        }
    }

    private static @Nullable Segment judge(SegmentRef ref, DataReader reader) throws IOException {
        DataFile data = reader.data();
        Span span = ref.spanIn(data);
        byte[] previous = null;
        IOException refusal = null;
        boolean steady = true;
        for (int i = 0; i < READS; i++) {
            // In the middle, so that a fault of the whole device would have to pass and come back to be missed.
            if (i == READS / 2) {
                checkDevice(reader);
            }
            byte[] bytes = null;
            try {
                bytes = reader.read(span);
                data.badSpans().forget(span);
            } catch (IOException e) {
                refusal = e;
            }
            byte[] plain = bytes == null ? null : Stored.intact(ref, bytes, data.encryption());
            if (plain != null) {
                return decoded(ref, plain, data);
            }
            steady &= i == 0 || Arrays.equals(bytes, previous);
            previous = bytes;
        }
        if (!steady) {
            throw new IOException("reads of " + data.path() + " at offset " + span.position() + " keep erring");
        }
        requireLasting(refusal, span, data);
        return null;
    }

    private static void requireLasting(@Nullable IOException refusal, Span span, DataFile data) throws IOException {
        // A file that ends too soon is no refusal.
        if (refusal != null
                && !(refusal instanceof DamagedFileException)
                && data.badSpans().refused(span) < PATIENCE_NANOS) {
            throw refusal;
        }
    }

    private static @Nullable Segment decoded(SegmentRef ref, byte[] intact, DataFile data) {
        try {
            return new Segment(Stored.decode(ref, intact, data));
        } catch (DamagedFileException writtenWrong) {
            return null;
        }
    }

    private static void checkDevice(DataReader reader) throws IOException {
        DataFile data = reader.data();
        data.verifyHeader();
        SplittableRandom places = new SplittableRandom(0);
        long part = Math.max(1, data.size() / SAMPLES);
        for (int i = 0, failures = 0; i < SAMPLES; i++) {
            try {
                reader.read(new Span(i * part + places.nextLong(part), 1));
            } catch (IOException e) {
                if (++failures > SAMPLES / 8) {
                    throw e;
                }
            }
        }
    }
}
