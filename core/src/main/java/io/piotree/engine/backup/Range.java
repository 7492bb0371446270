package io.piotree.engine.backup;

import io.piotree.entry.Bounds;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Some neighbouring keys of a tree in one generation. It starts where the last ended.
 *
 * <pre>
 * bytes its end, or empty for none; bytes fingerprint; number of pieces
 * each piece: number pack, number offset, number length, number weight
 * </pre>
 *
 * @param fingerprint as {@link Fingerprint} gives it
 * @param pieces the base and then the deltas, each of which hides those before it; none if it has no entries
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
record Range(Bounds keys, byte[] fingerprint, List<Piece> pieces) {
    /** A restore holds a frame of each. */
    static final int MOST_PIECES = 17;

    long baseWeight() {
        return pieces.isEmpty() ? 0 : pieces.get(0).weight();
    }

    void encode(FrameWriter out) throws IOException {
        byte[] high = keys.high();
        out.bytes(high == null ? Keys.LEAST : high).bytes(fingerprint).number(pieces.size());
        for (Piece piece : pieces) {
            out.number(piece.pack()).number(piece.offset()).number(piece.length());
            out.number(piece.weight());
        }
    }

    /** Its pieces must lie in the packs that the summary lists, since a prune keeps no others. */
    static Range decode(FrameReader in, byte[] low, Summary summary) throws IOException {
        byte[] high = in.bytes(Operation.MAX_KEY);
        Bounds keys = new Bounds(low, high.length == 0 ? null : high, false);
        if (keys.isEmpty()) {
            throw in.damage("the ranges are out of order");
        }
        byte[] fingerprint = in.bytes(Fingerprint.BYTES);
        List<Piece> pieces = new ArrayList<>();
        for (int left = in.number(0, MOST_PIECES); left > 0; left--) {
            Piece piece = new Piece(in.number(), in.number(), in.number(), in.number());
            Pack pack = summary.packs().get(piece.pack());
            if (pack == null || piece.length() == 0 || piece.length() > pack.length() - piece.offset()) {
                throw in.damage("a piece lies outside the generation's packs");
            }
            pieces.add(piece);
        }
        return new Range(keys, fingerprint, pieces);
    }
}
