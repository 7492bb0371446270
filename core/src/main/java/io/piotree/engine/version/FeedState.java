package io.piotree.engine.version;

import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How much of its history a store keeps. What is older than the redo log lies in the <i>archive</i>, a tree with no
 * name. A <i>position</i> is an LSN plus the number of commits that have gone past the log.
 *
 * @param retention the bytes of the archive that are kept at least, or 0 if there is no feed
 * @param offset what is added to the LSN
 * @param start the oldest position from which nothing is missing
 * @param lsn the feed reads the log only from here on, where no such commit has come since
 * @param bytes what the archive holds
 * @param spooled what it holds beside that, for a commit that is still to come or has failed
 * @param marks where it can be cut, oldest first
 */
public record FeedState(long retention, long offset, long start, long lsn, long bytes, long spooled, List<Mark> marks) {
    public static final FeedState NEW = new FeedState(0, 0, 0, 0, 0, 0, List.of());

    /** The archive's name, which no caller's tree can have. */
    public static final String ARCHIVE = "";

    /** It keeps up to one part in so many more than it must. */
    private static final int MARKS = 16;

    /** A position that ends an entry of the archive, with the offset as it then was, and the bytes up to there. */
    public record Mark(long position, long offset, long bytes) {}

    public boolean isOn() {
        return retention > 0;
    }

    public FeedState withRetention(long kept) {
        return new FeedState(kept, offset, start, lsn, bytes, spooled, marks);
    }

    /** With an empty archive, and nothing to give before this LSN. */
    public FeedState startingAt(long first) {
        return new FeedState(retention, offset, first + offset, first, 0, 0, List.of());
    }

    /** Once a commit has gone past the log, which ends here. */
    public FeedState afterCommitAt(long end) {
        return new FeedState(retention, offset + 1, start, end, bytes + spooled, 0, marks);
    }

    /** Once the archive has all before this LSN. */
    public FeedState reaching(long end) {
        return new FeedState(retention, offset, start, end, bytes, spooled, marks);
    }

    public FeedState plus(long more) {
        return new FeedState(retention, offset, start, lsn, bytes + more, spooled, marks);
    }

    public FeedState withSpooled(long pieces) {
        return new FeedState(retention, offset, start, lsn, bytes, pieces, marks);
    }

    /** Once an entry of the archive ends at this position. */
    public FeedState marking(long position) {
        if (!marks.isEmpty() && bytes - marks.get(marks.size() - 1).bytes() < retention / MARKS) {
            return this;
        }
        return new FeedState(
                retention,
                offset,
                start,
                lsn,
                bytes,
                spooled,
                Stream.concat(marks.stream(), Stream.of(new Mark(position, offset, bytes)))
                        .toList());
    }

    /** The last mark up to which the archive is no longer needed, or null. */
    public @Nullable Mark lastOutlived() {
        return marks.stream()
                .filter(mark -> bytes - mark.bytes() >= retention)
                .reduce((older, newer) -> newer)
                .orElse(null);
    }

    public FeedState cutAt(Mark mark) {
        return new FeedState(
                retention,
                offset,
                mark.position(),
                lsn,
                bytes - mark.bytes(),
                spooled,
                marks.stream()
                        .skip(marks.indexOf(mark) + 1L)
                        .map(later -> new Mark(later.position(), later.offset(), later.bytes() - mark.bytes()))
                        .toList());
    }

    static void encode(@Nullable FeedState feed, Encoder out) {
        out.number(feed == null ? 0 : 1);
        if (feed != null) {
            out.number(feed.retention)
                    .number(feed.offset)
                    .number(feed.start)
                    .number(feed.lsn)
                    .number(feed.bytes);
            out.number(feed.spooled).number(feed.marks.size());
            feed.marks.forEach(
                    mark -> out.number(mark.position()).number(mark.offset()).number(mark.bytes()));
        }
    }

    /** Format 1 ends its records before this. */
    static @Nullable FeedState decode(Decoder in) throws DamagedFileException {
        if (!in.hasMore() || in.number(1) == 0) {
            return null;
        }
        List<Mark> marks = new ArrayList<>();
        FeedState feed =
                new FeedState(in.number(), in.number(), in.number(), in.number(), in.number(), in.number(), marks);
        for (int left = in.count(); left > 0; left--) {
            marks.add(new Mark(in.number(), in.number(), in.number()));
        }
        return feed;
    }
}
