package io.piotree.engine.backup;

import io.piotree.cipher.Encryption;
import io.piotree.entry.Bounds;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.MergeCursor;
import io.piotree.io.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads pieces, and keeps a few of their packs open. One user at a time. */
final class PackReader implements Closeable {
    private final Disk disk;
    private final Encryption encryption;

    /** The least recently used first. */
    private final Map<Long, InputFile> open = new LinkedHashMap<>(2 * Range.MOST_PIECES, 1, true);

    PackReader(Disk disk, Encryption encryption) {
        this.disk = disk;
        this.encryption = encryption;
    }

    /** What a range's pieces come to, deletes included. */
    EntryCursor entries(List<Piece> oldestFirst, Bounds range) {
        List<EntryCursor> newestFirst = new ArrayList<>();
        oldestFirst.forEach(piece -> newestFirst.add(0, new PieceEntries(stream(piece), range)));
        return MergeCursor.of(newestFirst, false);
    }

    FrameReader stream(Piece piece) {
        long end = piece.offset() + piece.length();
        return new FrameReader(
                offset -> Frame.read(file(piece.pack()), piece.pack(), encryption, offset, end),
                disk.directory().resolve(Pack.nameOf(piece.pack())),
                piece.offset(),
                end);
    }

    void checkLength(long id, Pack pack) throws IOException {
        InputFile file = file(id);
        long length = file.length();
        if (length != pack.length()) {
            throw file.damage(
                    Math.min(length, pack.length()), "it has " + length + " bytes, and should have " + pack.length());
        }
    }

    private InputFile file(long id) throws IOException {
        InputFile file = open.get(id);
        if (file == null) {
            if (open.size() == Range.MOST_PIECES) {
                closeOldest();
            }
            file = new InputFile(disk, Pack.nameOf(id));
            open.put(id, file);
        }
        return file;
    }

    private void closeOldest() throws IOException {
        Iterator<InputFile> files = open.values().iterator();
        InputFile oldest = files.next();
        files.remove();
        oldest.close();
    }

    @Override
    public void close() throws IOException {
        if (!open.isEmpty()) {
            try {
                closeOldest();
            } finally {
                close();
            }
        }
    }
}
