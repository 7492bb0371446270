package io.piotree.baselines.fdtree;

import io.piotree.baselines.index.Index;
import io.piotree.baselines.page.Cell;
import io.piotree.baselines.page.Page;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A range search in an FD-tree: a search for its near bound, and then a merge of the levels from there. */
final class LevelScan {
    private final LevelCursor[] cursors;
    private final byte @Nullable [] end;

    /** {@code incoming} is newer than the head, and leads to no level. */
    LevelScan(
            @Nullable HeadTree incoming,
            HeadTree head,
            List<Level> levels,
            byte[] low,
            byte @Nullable [] high,
            boolean descending) {
        byte[] start = descending ? high : low;
        end = descending ? low : high;
        int first = incoming == null ? 0 : 1;
        cursors = new LevelCursor[first + levels.size()];
        if (incoming != null) {
            cursors[0] = LevelCursor.forScan(incoming, incoming.locate(start, !descending), descending);
            cursors[0].seek(start);
        }
        int ordinal = head.locate(start, !descending);
        for (int i = first; i < cursors.length; i++) {
            cursors[i] = LevelCursor.forScan(levels.get(i - first), ordinal, descending);
            Page page = cursors[i].page;
            if (i + 1 < cursors.length) {
                ordinal = Level.pointerBefore(page, descending ? page.countBelow(high) : page.countUpTo(low));
            }
            cursors[i].seek(start);
        }
    }

    // A cursor waits at a fence as at an entry. Looking for its next entry could read a whole level of fences.
    void run(Index.Visitor visitor) {
        for (int level = foremost(); level >= 0 && !cursors[level].isPast(end); level = foremost()) {
            LevelCursor cursor = cursors[level];
            Cell.Tag tag = cursor.tag();
            if (tag == Cell.Tag.ENTRY && !visitor.visit(cursor)) {
                return;
            }
            if (!tag.isFence()) {
                passOlderVersions(level);
            }
            cursor.advance();
        }
    }

    /** The uppermost of the levels whose cell comes first, or -1. */
    private int foremost() {
        int best = -1;
        for (int i = 0; i < cursors.length; i++) {
            if (cursors[i].valid() && (best < 0 || cursors[i].compare(cursors[best]) < 0)) {
                best = i;
            }
        }
        return best;
    }

    private void passOlderVersions(int level) {
        for (int i = level + 1; i < cursors.length; i++) {
            while (cursors[i].valid() && cursors[i].compare(cursors[level]) == 0) {
                cursors[i].advance();
            }
        }
    }
}
