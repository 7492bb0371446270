package io.piotree.opq;

import io.piotree.entry.Bounds;
import io.piotree.entry.Fold;
import io.piotree.entry.Operands;
import io.piotree.recovery.Operation;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A page's {@linkplain PageView#live live} entries, once each key's merges have been folded into as few as can be. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
record Folded(PageView view, char[] offsets) {
    static Folded of(PageView view, QueueEditor editor) {
        char[] all = view.live(Bounds.ALL, Long.MAX_VALUE);
        int beneath = 0;
        for (int i = 1; i < all.length; i++) {
            beneath += view.isBeneath(all, i) ? 1 : 0;
        }
        // Where keys have only a few each, a split makes as much room for less.
        if (beneath * 4 < all.length * 3) {
            return new Folded(view, all);
        }
        ByteBuffer image = ByteBuffer.allocate(view.used()).order(ByteOrder.LITTLE_ENDIAN);
        char[] moved = new char[all.length];
        int count = 0;
        int end = 0;
        for (int from = 0, to; from < all.length; from = to) {
            to = endOfFold(view, all, from, editor);
            moved[count++] = (char) end;
            end += to == from + 1
                    ? copy(view, all[from], image, end)
                    : fold(view, Arrays.copyOfRange(all, from, to), editor.fold(), image, end);
        }
        return new Folded(
                new PageView(0, image, 0, end, 0, 0, end, Scale.WIDEST, view.oldestLsn(), view.newestLsn()),
                Arrays.copyOf(moved, count));
    }

    /** A flush takes an entry whole or leaves it, so none may have operands from both sides of its LSN. */
    private static int endOfFold(PageView view, char[] all, int from, QueueEditor editor) {
        int to = from + 1;
        for (int size = view.sizeAt(all[from]);
                to < all.length && view.isBeneath(all, to) && view.isOperands(all[to]);
                to++) {
            size += view.sizeAt(all[to]) - PageView.HEADER;
            if (size > PageView.LONGEST_SHORT
                    || editor.isFlushing(view.lsnAt(all[to])) != editor.isFlushing(view.lsnAt(all[from]))) {
                break;
            }
        }
        return to;
    }

    private static int copy(PageView view, int at, ByteBuffer image, int end) {
        image.put(end, view.bytes(), view.base() + at, view.sizeAt(at));
        return view.sizeAt(at);
    }

    private static int fold(PageView view, char[] merges, @Nullable Fold fold, ByteBuffer image, int end) {
        byte[] payload = view.operandsOf(merges, 0, merges.length);
        long lsn = view.lsnAt(merges[0]);
        Operation one = PageView.folded(
                view.keyAt(merges[0]),
                fold != null && fold.isAssociative() ? Operands.combined(payload, fold) : payload,
                view.firstLsnAt(merges[merges.length - 1]),
                lsn);
        PageView.write(image, end, one, lsn);
        return PageView.sizeOf(one.key().length, one.value().length);
    }
}
