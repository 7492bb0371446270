package io.piotree.flink.checkpoint;

import io.piotree.flink.store.Write;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Two runs as one, in which the older's writes of a key come first. */
final class Merge implements Run {
    private final Run older;
    private final Run newer;

    private boolean isStarted;
    private @Nullable Write ofOlder;
    private @Nullable Write ofNewer;

    private Merge(Run older, Run newer) {
        this.older = older;
        this.newer = newer;
    }

    static Run of(List<Run> oldestFirst) {
        int count = oldestFirst.size();
        if (count <= 1) {
            return count == 0 ? () -> null : oldestFirst.get(0);
        }
        return new Merge(of(oldestFirst.subList(0, count / 2)), of(oldestFirst.subList(count / 2, count)));
    }

    @Override
    public @Nullable Write next() throws IOException {
        if (!isStarted) {
            ofOlder = older.next();
            ofNewer = newer.next();
            isStarted = true;
        }
        Write least;
        if (ofOlder != null && (ofNewer == null || Arrays.compareUnsigned(ofOlder.key(), ofNewer.key()) <= 0)) {
            least = ofOlder;
            ofOlder = older.next();
        } else {
            least = ofNewer;
            ofNewer = newer.next();
        }
        return least;
    }

    @Override
    public void close() throws IOException {
        try (older) {
            newer.close();
        }
    }
}
