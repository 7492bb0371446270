package io.piotree.recovery;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.Alignment;
import io.piotree.io.DamagedFileException;
import io.piotree.io.DiskFile;
import io.piotree.io.NoSpaceException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Two files that take each checkpoint in turn, the second only once the first is durable. So a crash spoils at most
 * one; and since no log is released until both agree, falling back from a damaged one never loses anything.
 *
 * <p>One thread at a time.
 */
final class CheckpointSlots implements Closeable {
    /** The length of a new slot, and the room that a slot tries to keep beyond what it needs. */
    static final int SPARE = 64 << 10;

    private static final int BUFFER_BYTES = 16 << 10;

    /** A checkpoint as it was read. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    record Found(byte[] bitmap, Decoder body) {}

    private final AlignedBuffer buffer;
    private final List<DiskFile> slots;
    // The slot whose loss would matter less is written first.
    private DiskFile first;
    private DiskFile second;
    // Of the last checkpoint, which the second slot holds. So does the first, unless it is stale.
    private long sequence;
    private int[] sums = {};
    private int bitmapLength;
    private boolean firstIsStale;

    private final LongAdder bytesWritten = new LongAdder();

    CheckpointSlots(DiskFile a, DiskFile b) {
        this.buffer = new AlignedBuffer(Math.max(BUFFER_BYTES, a.tearUnit()));
        slots = List.of(a, b);
        first = a;
        second = b;
    }

    /** The newest intact checkpoint, which is then durable. */
    Found read() throws IOException {
        Found found = peek();
        // A killed process may have left it unsynced, and it is all there is while the other is overwritten.
        second.sync();
        return found;
    }

    /** The same, for whoever will write nothing. */
    Found peek() throws IOException {
        SlotImage.Contents a = readIntact(first);
        SlotImage.Contents b = readIntact(second);
        SlotImage.Contents newest = b;
        if (a != null && (b == null || a.sequence() > b.sequence())) {
            DiskFile stale = second;
            second = first;
            first = stale;
            newest = a;
        }
        if (newest == null) {
            throw new DamagedFileException(first.path(), 0, "neither it nor its twin holds an intact checkpoint");
        }
        sequence = newest.sequence();
        sums = newest.sums();
        bitmapLength = newest.bitmap().length;
        firstIsStale = a == null || b == null || a.sequence() != b.sequence();
        return new Found(
                newest.bitmap(), new Decoder(newest.body(), newest.body().length, second.path(), newest.bodyAt()));
    }

    /** What every checkpoint changes, as it is just now. Another process may be writing. */
    ByteBuffer headers() throws IOException {
        ByteBuffer headers = ByteBuffer.allocate(2 * SlotImage.HEADER);
        for (DiskFile file : slots) {
            buffer.put(0, new byte[SlotImage.HEADER]);
            file.readUpTo(0, buffer, 0, Alignment.up(SlotImage.HEADER, file.alignment()));
            buffer.get(0, headers.array(), SlotImage.HEADER * slots.indexOf(file), SlotImage.HEADER);
        }
        return headers;
    }

    /** Returns false, with nothing written, if the device has no room. After an exception, read before writing. */
    boolean write(SpaceBitmap bitmap, Encoder body) throws IOException {
        SlotImage image = new SlotImage(sequence + 1, bitmap, body, sums, bitmapLength);
        if (!makeRoom(image.length())) {
            return false;
        }
        copyTo(first, image, firstIsStale);
        first.sync();
        copyTo(second, image, false);
        second.sync();
        sequence++;
        sums = image.sums();
        bitmapLength = bitmap.length();
        firstIsStale = false;
        bitmap.saved();
        return true;
    }

    /** Whether both slots hold, or can grow to, an image of this length. */
    boolean makeRoom(int length) throws IOException {
        return makeRoom(first, length) && makeRoom(second, length);
    }

    /** Checks that both slots still hold the last checkpoint. */
    void verify() throws IOException {
        for (DiskFile file : List.of(first, second)) {
            SlotImage.Contents slot = readIntact(file);
            if (slot == null || slot.sequence() != sequence) {
                throw new DamagedFileException(file.path(), 0, "it does not hold the last checkpoint");
            }
        }
    }

    long bytesWritten() {
        return bytesWritten.sum();
    }

    /** The files stay open. */
    @Override
    public void close() {
        buffer.close();
    }

    private static boolean makeRoom(DiskFile file, int length) throws IOException {
        long needed = Alignment.up(length, Math.max(file.tearUnit(), SlotImage.PAGE));
        try {
            if (file.size() < needed + SPARE / 2) {
                file.grow(Alignment.up(needed + needed / 4 + SPARE, LogLayout.GRAIN));
            }
            return true;
        } catch (NoSpaceException e) {
            return file.size() >= needed;
        }
    }

    /** Writes the tear units that have changed, or all of them. Neighbours share a request. */
    private void copyTo(DiskFile file, SlotImage image, boolean all) throws IOException {
        int unit = Math.max(file.tearUnit(), SlotImage.PAGE);
        int end = Alignment.up(image.length(), unit);
        byte[] page = new byte[SlotImage.PAGE];
        int gathered = 0;
        for (int at = 0; at <= end; at += unit) {
            int firstPage = at / page.length;
            boolean wanted = at < end && (all || image.hasChanged(firstPage, firstPage + unit / page.length));
            if (gathered == buffer.capacity() || (gathered > 0 && !wanted)) {
                file.write(at - gathered, buffer, 0, gathered);
                bytesWritten.add(gathered);
                gathered = 0;
            }
            for (int i = 0; wanted && i < unit / page.length; i++, gathered += page.length) {
                image.copyPage(firstPage + i, page);
                buffer.put(gathered, page);
            }
        }
    }

    private SlotImage.@Nullable Contents readIntact(DiskFile file) throws IOException {
        int read = file.readUpTo(0, buffer, 0, buffer.capacity());
        byte[] header = new byte[SlotImage.HEADER];
        buffer.get(0, header);
        long length = SlotImage.lengthOf(header);
        if (read < header.length || length < header.length || length > Math.min(file.size(), Integer.MAX_VALUE / 2)) {
            return null;
        }
        byte[] slot = new byte[(int) length];
        for (int at = 0; at < slot.length; at += buffer.capacity()) {
            if (at > 0) {
                file.readUpTo(at, buffer, 0, buffer.capacity());
            }
            buffer.get(0, slot, at, Math.min(buffer.capacity(), slot.length - at));
        }
        return SlotImage.decode(slot);
    }
}
