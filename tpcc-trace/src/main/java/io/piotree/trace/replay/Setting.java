package io.piotree.trace.replay;

import io.piotree.baselines.IndexKind;
import io.piotree.baselines.IndexOptions;
import io.piotree.trace.support.BadInputException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a trace is replayed on. */
public record Setting(IndexKind index, IndexOptions options, int threads) {
    public static final int MAX_THREADS = 256;

    public Setting {
        BadInputException.requireWithin("the number of threads", threads, 1, MAX_THREADS);
        if (threads > 1 && !index.threadSafe()) {
            throw new BadInputException(index + " takes only one thread. These take more: "
                    + Stream.of(IndexKind.values())
                            .filter(IndexKind::threadSafe)
                            .map(IndexKind::toString)
                            .collect(Collectors.joining(", ")));
        }
    }

    /** The same, with a baseline's nodes made large enough for entries of this length. */
    Setting fitting(int entryBytes) {
        IndexOptions larger = options;
        while (index != IndexKind.PIO && larger.maxEntryBytes() < entryBytes) {
            larger = larger.withNodeSize(2 * larger.nodeSize());
        }
        return new Setting(index, larger, threads);
    }
}
