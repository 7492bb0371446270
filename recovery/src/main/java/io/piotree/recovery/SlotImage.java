package io.piotree.recovery;

import io.piotree.io.Alignment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a checkpoint slot. They are summed by the page, so neither writing nor summing need touch the pages of
 * the bitmap that have not changed.
 *
 * <pre>
 * u32 checksum, u32 length of the body with the top bit set, u64 sequence number, u32 length of the bitmap
 * the bitmap, then the body
 * </pre>
 */
final class SlotImage {
    static final int PAGE = 4096;
    static final int HEADER = 20;

    private static final int LENGTH = 4;
    private static final int SEQUENCE = 8;
    private static final int BITMAP_LENGTH = 16;

    /** In format 1 the top bit is clear, the body follows the sequence number, and one checksum covers it all. */
    private static final int PAGED = Integer.MIN_VALUE;

    /** What an intact slot holds. {@code sums} has each page's checksum, and none for format 1. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    record Contents(long sequence, byte[] bitmap, byte[] body, int bodyAt, int[] sums) {}

    private final ByteBuffer header = ByteBuffer.allocate(HEADER).order(ByteOrder.LITTLE_ENDIAN);
    private final SpaceBitmap bitmap;
    private final int bodyAt;
    private final Encoder body;
    private final int[] sums;
    private final BitSet changed = new BitSet();

    /** Takes the sums of the image that this one follows, and the length of its bitmap. */
    SlotImage(long sequence, SpaceBitmap bitmap, Encoder body, int[] oldSums, int oldBitmapLength) {
        this.bitmap = bitmap;
        this.bodyAt = HEADER + bitmap.length();
        this.body = body;
        header.putInt(LENGTH, body.length() | PAGED).putLong(SEQUENCE, sequence);
        header.putInt(BITMAP_LENGTH, bitmap.length());
        sums = Arrays.copyOf(oldSums, Alignment.up(length(), PAGE) / PAGE);
        int sameUpTo = HEADER + Math.min(oldBitmapLength, bitmap.length());
        byte[] bytes = new byte[PAGE];
        for (int page = 0, at = 0; page < sums.length; page++, at += PAGE) {
            if (page == 0 || at + PAGE > sameUpTo || bitmap.hasChanged(at - HEADER, at + PAGE - HEADER)) {
                changed.set(page);
                copyPage(page, bytes);
                sums[page] = LogRecord.checksum(bytes, 0, PAGE);
            }
        }
        header.putInt(0, checksum(sums));
    }

    int length() {
        return bodyAt + body.length();
    }

    int[] sums() {
        return sums;
    }

    /** Whether any of these pages differs from the image before. */
    boolean hasChanged(int fromPage, int toPage) {
        return !changed.get(fromPage, toPage).isEmpty();
    }

    /** Past the end there are zeros. */
    void copyPage(int page, byte[] into) {
        Arrays.fill(into, (byte) 0);
        int start = page * PAGE;
        if (page == 0) {
            header.get(0, into, 0, HEADER);
        }
        int from = Math.max(start, HEADER);
        int to = Math.min(start + PAGE, bodyAt);
        if (from < to) {
            bitmap.copy(from - HEADER, into, from - start, to - from);
        }
        from = Math.max(start, bodyAt);
        to = Math.min(start + PAGE, length());
        if (from < to) {
            System.arraycopy(body.array(), from - bodyAt, into, from - start, to - from);
        }
    }

    /** How long the slot that starts with these bytes claims to be. */
    static long lengthOf(byte[] start) {
        ByteBuffer fields = ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN);
        int length = fields.getInt(LENGTH);
        return length >= 0
                ? (long) BITMAP_LENGTH + length
                : HEADER + Integer.toUnsignedLong(fields.getInt(BITMAP_LENGTH)) + (length ^ PAGED);
    }

    /** Takes a slot of that length, which it changes. Returns null unless it is intact. */
    static @Nullable Contents decode(byte[] slot) {
        ByteBuffer fields = ByteBuffer.wrap(slot).order(ByteOrder.LITTLE_ENDIAN);
        int expected = fields.getInt(0);
        fields.putInt(0, 0);
        boolean paged = fields.getInt(LENGTH) < 0;
        int[] sums = new int[paged ? Alignment.up(slot.length, PAGE) / PAGE : 0];
        Arrays.setAll(
                sums, page -> LogRecord.checksum(Arrays.copyOfRange(slot, page * PAGE, (page + 1) * PAGE), 0, PAGE));
        if (expected != (paged ? checksum(sums) : LogRecord.checksum(slot, LENGTH, slot.length - LENGTH))) {
            return null;
        }
        int bodyAt = paged ? HEADER + fields.getInt(BITMAP_LENGTH) : BITMAP_LENGTH;
        return new Contents(
                fields.getLong(SEQUENCE),
                paged ? Arrays.copyOfRange(slot, HEADER, bodyAt) : new byte[0],
                Arrays.copyOfRange(slot, bodyAt, slot.length),
                bodyAt,
                sums);
    }

    private static int checksum(int[] sums) {
        ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES * sums.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asIntBuffer().put(sums);
        return LogRecord.checksum(bytes.array(), 0, bytes.capacity());
    }
}
