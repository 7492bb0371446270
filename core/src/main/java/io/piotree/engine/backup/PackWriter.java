package io.piotree.engine.backup;

import static java.util.Objects.requireNonNull;

import io.piotree.cipher.Encryption;
import io.piotree.entry.Entry;
import io.piotree.entry.Keys;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes one generation's pieces, one at a time, into new packs. */
final class PackWriter implements Closeable {
    private record Open(long id, OutputFile file, FrameWriter out) {}

    private final NewFiles files;
    private final Encryption encryption;
    private final boolean compresses;
    private final int packBytes;

    /** Of those that are finished, by id. */
    private final Map<Long, Long> lengths = new HashMap<>();

    private @Nullable Open pack;
    private long pieceStart;
    private byte[] lastKey = Keys.LEAST;

    PackWriter(NewFiles files, Encryption encryption, boolean compresses, int packBytes) {
        this.files = files;
        this.encryption = encryption;
        this.compresses = compresses;
        this.packBytes = packBytes;
    }

    /** Adds to the piece an entry above its last. */
    void add(Entry entry) throws IOException {
        lastKey = PieceEntries.write(out(), lastKey, entry);
    }

    /** Of a piece that has an entry. */
    byte[] lastKey() {
        return lastKey;
    }

    /** Ends a piece that has an entry. */
    Piece endPiece(long weight) throws IOException {
        Open open = requireNonNull(pack);
        open.out.endFrame();
        Piece piece = new Piece(open.id, pieceStart, open.file.length() - pieceStart, weight);
        pieceStart = open.file.length();
        lastKey = Keys.LEAST;
        if (pieceStart >= packBytes) {
            endPack();
        }
        return piece;
    }

    /** Writes again a piece of an earlier generation. */
    Piece copy(FrameReader piece, long weight) throws IOException {
        while (piece.hasMore()) {
            out().write(piece.nextFrame(), 0);
        }
        return endPiece(weight);
    }

    /** Makes the packs' bytes durable, and returns their lengths by id. */
    Map<Long, Long> finish() throws IOException {
        endPack();
        return lengths;
    }

    private FrameWriter out() throws IOException {
        if (pack == null) {
            long id = NewFiles.newId();
            OutputFile file = files.create(Pack.nameOf(id));
            pack = new Open(id, file, new FrameWriter(file, id, encryption, compresses));
            pieceStart = 0;
        }
        return pack.out;
    }

    private void endPack() throws IOException {
        if (pack != null) {
            pack.file.finish();
            lengths.put(pack.id, pack.file.length());
            close();
        }
    }

    @Override
    public void close() throws IOException {
        Open open = pack;
        pack = null;
        if (open != null) {
            open.file.close();
        }
    }
}
