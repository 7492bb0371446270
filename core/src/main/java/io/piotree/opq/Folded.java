package io.piotree.opq;

import io.piotree.entry.Bounds;
import io.piotree.entry.Fold;
import io.piotree.entry.Operands;
import io.piotree.recovery.Operation;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** A page's {@linkplain PageView#live live} entries, once each key's merges have been folded into as few as can be. */
record Folded(PageView view, Order order) {
    static Folded of(PageView view, QueueEditor editor) {
        Order all = view.live(Bounds.ALL, Long.MAX_VALUE);
        int beneath = 0;
        for (int i = 1; i < all.size(); i++) {
            beneath += all.isBeneath(i) ? 1 : 0;
        }
        // Where keys have only a few each, a split makes as much room for less.
        if (beneath * 4 < all.size() * 3) {
            return new Folded(view, all);
        }
        ByteBuffer image = ByteBuffer.allocate(view.used()).order(ByteOrder.LITTLE_ENDIAN);
        Order moved = new Order(all.size());
        int end = 0;
        for (int from = 0, to; from < all.size(); from = to) {
            to = endOfFold(view, all, from, editor);
            moved.add(end, all.isBeneath(from));
            if (to == from + 1) {
                image.put(end, view.bytes(), view.base() + all.at(from), view.sizeAt(all.at(from)));
                end += view.sizeAt(all.at(from));
            } else {
                Operation one = fold(view, all, from, to, editor.fold());
                PageView.write(image, end, one, view.lsnAt(all.at(from)));
                end += PageView.sizeOf(one.key().length, one.value().length);
            }
        }
        return new Folded(
                new PageView(0, image, 0, end, 0, 0, end, Scale.WIDEST, view.oldestLsn(), view.newestLsn()), moved);
    }

    /** A flush takes an entry whole or leaves it, so none may have operands from both sides of its LSN. */
    private static int endOfFold(PageView view, Order all, int from, QueueEditor editor) {
        int to = from + 1;
        for (int size = view.sizeAt(all.at(from));
                to < all.size() && all.isBeneath(to) && view.isOperands(all.at(to));
                to++) {
            size += view.sizeAt(all.at(to)) - PageView.HEADER;
            if (size > PageView.LONGEST_SHORT
                    || editor.isFlushing(view.lsnAt(all.at(to))) != editor.isFlushing(view.lsnAt(all.at(from)))) {
                break;
            }
        }
        return to;
    }

    private static Operation fold(PageView view, Order all, int from, int to, @Nullable Fold fold) {
        byte[] payload = view.operandsOf(all, from, to);
        return PageView.folded(
                view.keyAt(all.at(from)),
                fold != null && fold.isAssociative() ? Operands.combined(payload, fold) : payload,
                view.firstLsnAt(all.at(to - 1)),
                view.lsnAt(all.at(from)));
    }
}
