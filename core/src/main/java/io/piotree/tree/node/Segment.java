package io.piotree.tree.node;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.MergeCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * What is read, checked and cached as one: an internal node, a piece of a leaf's base, or all the runs that have been
 * appended to a leaf. Only the last has more than one run. Immutable.
 *
 * @param bytes known to be intact, and not to be changed
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record Segment(byte[] bytes) {
    /** Whether the bytes are runs whose chained checksum is this. */
    static boolean isIntact(byte[] bytes, int checksum) {
        List<Run> runs = new ArrayList<>(1);
        for (int end = bytes.length; end > 0; end = runs.get(runs.size() - 1).previousEnd()) {
            if (!Run.isPossible(bytes, 0, end)) {
                return false;
            }
            runs.add(new Run(bytes, 0, end));
        }
        int chained = 0;
        for (int i = runs.size() - 1; i >= 0; i--) {
            chained = runs.get(i).chain(chained);
        }
        return !runs.isEmpty() && chained == checksum;
    }

    static boolean isOneRun(byte[] bytes) {
        return Run.isPossible(bytes, 0, bytes.length) && new Run(bytes, 0, bytes.length).previousEnd() == 0;
    }

    public Run newestRun() {
        return new Run(bytes, 0, bytes.length);
    }

    /** Newest first. */
    public List<Run> runs() {
        List<Run> runs = new ArrayList<>();
        for (int end = bytes.length; end > 0; end = runs.get(runs.size() - 1).previousEnd()) {
            runs.add(new Run(bytes, 0, end));
        }
        return runs;
    }

    /** Shows the kind and value of the key's last entry in {@code found}, or returns false. */
    public boolean find(byte[] key, int keyOffset, int keyLength, Entry found) {
        return find(bytes, bytes.length, key, keyOffset, keyLength, found);
    }

    /** The same, in a segment that is the start of an array. */
    static boolean find(byte[] bytes, int length, byte[] key, int keyOffset, int keyLength, Entry found) {
        for (int end = length; end > 0; ) {
            Run run = new Run(bytes, 0, end);
            int index = run.search(key, keyOffset, keyLength);
            if (index >= 0) {
                run.showValue(index, found);
                return true;
            }
            end = run.previousEnd();
        }
        return false;
    }

    /** The last entry of each key within the bounds, deletes included. */
    public EntryCursor cursor(Bounds bounds) {
        return cursor(bounds, shadowed -> {});
    }

    /** {@code whenShadowed} sees the others. */
    EntryCursor cursor(Bounds bounds, Consumer<Entry> whenShadowed) {
        List<Run.Cursor> cursors = new ArrayList<>();
        addCursors(bounds, cursors);
        return MergeCursor.of(cursors, bounds.descending(), whenShadowed);
    }

    /** Adds one for each run that has entries within the bounds, newest first. */
    public void addCursors(Bounds bounds, List<Run.Cursor> cursors) {
        for (int end = bytes.length; end > 0; ) {
            Run run = new Run(bytes, 0, end);
            Run.Cursor cursor = run.cursor(bounds);
            if (!cursor.isDone()) {
                cursors.add(cursor);
            }
            end = run.previousEnd();
        }
    }
}
