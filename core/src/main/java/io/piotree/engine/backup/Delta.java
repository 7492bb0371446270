package io.piotree.engine.backup;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.recovery.Operation;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The puts and deletes that turn what a range held into what it holds. */
record Delta(EntryList entries, long weight) {
    static Delta none() {
        return new Delta(new EntryList(0), 0);
    }

    /** Null, as soon as it is known to weigh more than the most. Only the old entries may have deletes. */
    static @Nullable Delta between(EntryCursor old, EntryCursor now, long most) throws IOException {
        EntryList entries = new EntryList();
        long weight = 0;
        Entry was = nextPut(old);
        Entry is = now.next();
        while (was != null || is != null) {
            int order = was == null ? 1 : is == null ? -1 : was.compareKey(is);
            Entry hidden = order <= 0 ? was : null;
            Entry change = order >= 0
                    ? requireNonNull(is)
                    : Entry.of(Operation.delete(0, requireNonNull(was).key()));
            if (hidden == null || !isSame(hidden, change)) {
                weight += Math.max(Piece.weightOf(change), hidden == null ? 0 : Piece.weightOf(hidden));
                if (weight > most) {
                    return null;
                }
                entries.add(change);
            }
            was = order <= 0 ? nextPut(old) : was;
            is = order >= 0 ? now.next() : is;
        }
        return new Delta(entries, weight);
    }

    boolean isEmpty() {
        return entries.size() == 0;
    }

    Piece writeTo(PackWriter packs) throws IOException {
        EntryCursor changes = entries.cursor(0, entries.size());
        for (Entry change = changes.next(); change != null; change = changes.next()) {
            packs.add(change);
        }
        return packs.endPiece(weight);
    }

    static @Nullable Entry nextPut(EntryCursor entries) throws IOException {
        Entry entry = entries.next();
        while (entry != null && entry.isDelete()) {
            entry = entries.next();
        }
        return entry;
    }

    private static boolean isSame(Entry one, Entry other) {
        return one.kind() == other.kind() && Arrays.equals(one.valueToRead(), other.valueToRead());
    }
}
