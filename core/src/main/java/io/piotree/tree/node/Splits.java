package io.piotree.tree.node;

import io.piotree.entry.EntryList;
import java.util.ArrayList;
import java.util.List;

/** Decides where sorted entries are cut into nodes. Each answer lists where the nodes end. */
public final class Splits {
    /** Whoever rewrites a node holds its keys whole, so their prefix may make it only so many times its size. */
    private static final int MOST_EXPANSION = 32;

    private Splits() {}

    /** Fills each node in turn: for keys that arrive in order, and so will not come back to them. */
    public static List<Integer> full(EntryList entries, int size, int minEntries) {
        List<Integer> ends = new ArrayList<>();
        for (int from = 0; from < entries.size(); from = ends.get(ends.size() - 1)) {
            ends.add(endOfNode(entries, from, size, minEntries));
        }
        return ends;
    }

    /** As few nodes as will hold the entries, with the largest as small as it can be. */
    public static List<Integer> even(EntryList entries, int size, int minEntries) {
        List<Integer> best = full(entries, size, minEntries);
        for (int tooSmall = 0, enough = size; best.size() > 1 && enough - tooSmall > size / 64 + 1; ) {
            int middle = (tooSmall + enough) >>> 1;
            List<Integer> ends = full(entries, middle, minEntries);
            if (ends.size() <= best.size()) {
                best = ends;
                enough = middle;
            } else {
                tooSmall = middle;
            }
        }
        return best;
    }

    /** Where a run of this size that starts at {@code from} ends: at {@code least}, at {@code most} or between. */
    public static int mostThatFit(EntryList entries, int from, int least, int most, int size) {
        int fits = least;
        for (int tooMany = most + 1; tooMany - fits > 1; ) {
            int middle = (fits + tooMany) >>> 1;
            if (Run.estimate(entries, from, middle) <= roomFor(entries, from, middle, size)
                    && entries.offset(middle) - entries.offset(from) <= MOST_EXPANSION * size) {
                fits = middle;
            } else {
                tooMany = middle;
            }
        }
        while (fits > least && Run.length(entries, from, fits) > roomFor(entries, from, fits, size)) {
            fits -= Math.max(1, (fits - least) / 64);
        }
        return fits;
    }

    /** Most of a long prefix is not counted, or it would leave no room for the entries that share it. */
    private static int roomFor(EntryList entries, int from, int to, int size) {
        return size + Math.max(0, entries.commonPrefix(from, to - 1) - Math.max(size / 8, 64));
    }

    private static int endOfNode(EntryList entries, int from, int size, int minEntries) {
        int least = Math.min(entries.size(), from + minEntries);
        int fits = mostThatFit(entries, from, least, entries.size(), size);
        // An internal node of one child would be a level that decides nothing.
        if (minEntries > 1 && entries.size() - fits == 1) {
            return fits > least ? fits - 1 : fits + 1;
        }
        return fits;
    }
}
