package io.piotree.engine.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.engine.version.FeedState;
import io.piotree.entry.Bounds;
import io.piotree.entry.Keys;
import io.piotree.entry.Operands;
import io.piotree.entry.Tag;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Encoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * An entry of the archive: whole batches, under the position of the last; or one piece of a large batch, as if it were
 * a batch. Keys are big-endian, so that they sort as their numbers do.
 *
 * <pre>
 * key: u8 0, u64 position; or for a piece u8 1, u64 serial, u64 which piece
 * each batch: number position, number serial, number of pieces, number of changes
 * each change: number type, bytes name of its tree or empty for the last one's, bytes key, bytes value, number expiry
 * or 0; and for a merge, number 1 + its time, or 0
 * </pre>
 */
public final class Chunk {
    /** One is ended once it is so long. */
    public static final int BYTES = 252 << 10;

    private static final byte BATCHES = 0;
    private static final byte PIECES = 1;
    private static final List<Event.Type> TYPES = List.of(Event.Type.values());

    private final Encoder out = new Encoder(4096);
    private String tree = "";

    public static byte[] keyOf(long position) {
        return ByteBuffer.allocate(1 + Long.BYTES)
                .put(BATCHES)
                .putLong(position)
                .array();
    }

    public static byte[] keyOf(long serial, int piece) {
        return ByteBuffer.allocate(1 + 2 * Long.BYTES)
                .put(PIECES)
                .putLong(serial)
                .putLong(piece)
                .array();
    }

    /** The keys of those that have a batch after this position. */
    public static Bounds after(long position) {
        return new Bounds(keyOf(position + 1), new byte[] {PIECES}, false);
    }

    /** The keys of all that came before a mark. */
    public static List<Bounds> upTo(FeedState.Mark mark) {
        return List.of(
                new Bounds(Keys.LEAST, keyOf(mark.position() + 1), false),
                new Bounds(new byte[] {PIECES}, keyOf(mark.offset() + 1, 0), false));
    }

    @SuppressWarnings("EnumOrdinal")
    public void add(Batch batch) {
        out.number(batch.position())
                .number(batch.serial())
                .number(batch.pieces())
                .number(batch.events().size());
        for (Event event : batch.events()) {
            out.number(event.type().ordinal())
                    .bytes(event.tree().equals(tree) ? Keys.LEAST : event.tree().getBytes(UTF_8));
            out.bytes(event.key()).bytes(event.value()).number(event.expiry() == Tag.NEVER ? 0 : event.expiry());
            if (event.type() == Event.Type.MERGE) {
                out.number(event.time() + 1);
            }
            tree = event.tree();
        }
    }

    public int length() {
        return out.length();
    }

    public byte[] toArray() {
        return out.toArray();
    }

    public void clear() {
        out.clear();
        tree = "";
    }

    public static List<Batch> decode(Decoder in) throws DamagedFileException {
        List<Batch> batches = new ArrayList<>();
        String tree = "";
        while (in.hasMore()) {
            List<Event> events = new ArrayList<>(1);
            batches.add(new Batch(in.number(), events, in.number(), in.number(Integer.MAX_VALUE)));
            for (int left = in.count(); left > 0; left--) {
                Event.Type type = TYPES.get(in.number(TYPES.size() - 1));
                byte[] name = in.bytes();
                tree = name.length == 0 ? tree : new String(name, UTF_8);
                byte[] key = in.bytes();
                byte[] value = in.bytes();
                long expiry = in.number();
                events.add(new Event(
                        type,
                        tree,
                        key,
                        value,
                        expiry == 0 ? Tag.NEVER : expiry,
                        type == Event.Type.MERGE ? in.number() - 1 : Operands.UNTIMED));
            }
        }
        return batches;
    }
}
