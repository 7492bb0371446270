package io.piotree.entry;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Merges cursors. Where several have a key, the newest wins, even if it is a delete. Operands are laid over what they
 * win against, which is in the right order only between two cursors.
 */
public final class MergeCursor implements EntryCursor {
    private final List<? extends EntryCursor> cursors;
    private final int sign;
    private final Consumer<Entry> whenShadowed;

    // The sources that have an entry, by key. One source usually stays in front, which costs one comparison a step.
    private final Source[] order;
    private int live;
    private boolean started;

    private MergeCursor(List<? extends EntryCursor> sources, boolean descending, Consumer<Entry> whenShadowed) {
        this.whenShadowed = whenShadowed;
        this.cursors = sources;
        this.sign = descending ? -1 : 1;

        this.order = new Source[sources.size()];
        Arrays.setAll(order, age -> new Source(sources.get(age), age));
    }

    /** Takes cursors that have not been moved, newest first. */
    public static EntryCursor of(List<? extends EntryCursor> sources, boolean descending) {
        return of(sources, descending, shadowed -> {});
    }

    /** {@code whenShadowed} sees each entry that a newer one hides. */
    public static EntryCursor of(
            List<? extends EntryCursor> sources, boolean descending, Consumer<Entry> whenShadowed) {
        return sources.size() == 1 ? sources.get(0) : new MergeCursor(sources, descending, whenShadowed);
    }

    @Override
    public @Nullable Entry next() throws IOException {
        if (started) {
            advanceFront();
        } else {
            started = true;
            for (Source source : order.clone()) {
                System.arraycopy(order, 0, order, 1, live++);
                order[0] = source;
                advanceFront();
            }
        }
        return live == 0 ? null : order[0].entry;
    }

    @Override
    public @Nullable Stride stride(@Nullable Entry stop) {
        return order[0].cursor.stride(live > 1 ? order[1].entry.orNearer(stop, sign) : stop);
    }

    @Override
    public void close() {
        cursors.forEach(EntryCursor::close);
    }

    private void advanceFront() throws IOException {
        Source moving = order[0];
        int hole = 0;
        boolean hasEntry = moving.advance();
        while (hasEntry && hole + 1 < live) {
            Source other = order[hole + 1];
            int comparison = sign * moving.compareTo(other);
            if (comparison < 0) {
                break;
            }
            if (comparison > 0) {
                order[hole++] = other;
            } else {
                order[hole++] = moving.age < other.age ? moving : other;
                moving = moving.age < other.age ? other : moving;
                if (order[hole - 1].entry.isOpen()) {
                    order[hole - 1].entry.layOver(moving.entry.copy());
                }
                whenShadowed.accept(moving.entry);

                hasEntry = moving.advance();
            }
        }
        if (!hasEntry) {
            System.arraycopy(order, hole + 1, order, hole, --live - hole);
        } else if (hole > 0) {
            order[hole] = moving;
        }
    }

    private static final class Source {
        private static final Entry BEFORE_THE_FIRST = new Entry();

        final EntryCursor cursor;
        final int age;
        Entry entry = BEFORE_THE_FIRST;
        long head;

        Source(EntryCursor cursor, int age) {
            this.cursor = cursor;
            this.age = age;
        }

        boolean advance() throws IOException {
            Entry next = cursor.next();
            // Usually it is the same view, and storing a reference is dear.
            if (next != null && next != entry) {
                entry = next;
            }
            head = next == null ? 0 : next.keyHead();
            return next != null;
        }

        int compareTo(Source other) {
            return head != other.head ? Long.compare(head, other.head) : entry.compareKey(other.entry);
        }
    }
}
