package io.piotree.trace.recording;

import static io.piotree.trace.support.BadInputException.quote;

import io.piotree.trace.format.LineReader;
import io.piotree.trace.model.Keys;
import io.piotree.trace.model.RowLiteral;
import io.piotree.trace.support.BadInputException;
import io.piotree.trace.support.Messages;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the module's logs, in any order, into the histories and the timeline. */
final class LogReader {
    private static final long VERSION = 2;

    /** Stamps and TIDs are far below this, and positions made from them cannot overflow. */
    private static final Pattern NUMBER = Pattern.compile("[0-9]{1,15}");

    private final Map<Long, RecordedIndex> indexes = new HashMap<>();
    private final Histories histories;
    private final Timeline timeline;
    private int beginnings;
    private int endings;

    LogReader(Histories histories, Timeline timeline) {
        this.histories = histories;
        this.timeline = timeline;
    }

    void read(Path log, Runnable check) throws IOException {
        try (InputStream in = Files.newInputStream(log)) {
            LineReader lines = new LineReader(in);
            try {
                for (String line = lines.next(); line != null; line = lines.next()) {
                    check.run();
                    if (!lines.ended()) {
                        throw new BadInputException("the log ends in the middle of a line: it is truncated");
                    }
                    read(new ArrayDeque<>(List.of(line.split("\t", -1))));
                }
            } catch (BadInputException e) {
                throw new BadInputException(log + ", line " + lines.number() + ": " + e.getMessage());
            }
        }
    }

    /** The indexes by OID, once every log has been read. */
    Map<Long, RecordedIndex> finish(Path directory) {
        if (beginnings != 1) {
            throw new BadInputException(directory
                    + (beginnings == 0
                            ? " has no log of a call to piotree_trace_start that finished"
                            : " mixes the logs of several recordings"));
        } else if (endings == 0) {
            throw new BadInputException(directory + " holds a recording that has not ended: call piotree_trace_stop()."
                    + " If the server has restarted or could not write a log, record again");
        }
        indexes.values().forEach(RecordedIndex::requireCopied);
        return indexes;
    }

    private void read(Deque<String> fields) {
        String letter = text(fields);
        switch (letter) {
            case "B" -> {
                // In version 1, nothing was written during the copy.
                histories.beginAt(version(fields) == 1 ? 0 : number(fields));
                beginnings++;
            }
            case "E" -> {
                version(fields);
                endings++;
            }
            case "I" -> describe(fields);
            case "X" -> index(fields).skip(text(fields));
            case "C" -> index(fields).markCopied();
            case "D" -> histories.foundDead(number(fields), number(fields), tid(fields));
            case "L", "P", "A", "T", "S" -> {
                RecordedIndex index = index(fields);
                if (!index.isSkipped()) {
                    event(letter, index, fields);
                }
            }
            default -> throw new BadInputException("this is not a line of piotree_trace's");
        }
    }

    private static long version(Deque<String> fields) {
        long version = number(fields);
        if (version < 1 || version > VERSION) {
            throw new BadInputException(
                    "the log is of version " + version + ", and this program reads 1 to " + VERSION);
        }
        return version;
    }

    private void describe(Deque<String> fields) {
        long oid = number(fields);
        long file = number(fields);
        List<@Nullable String> path = RowLiteral.parse(text(fields));
        String name = String.join(".", path.size() == 2 && "public".equals(path.get(0)) ? path.subList(1, 2) : path);
        RecordedIndex index = new RecordedIndex(
                oid,
                file,
                name,
                fields.stream().map(RecordedIndex.Attribute::parse).toList());
        indexes.computeIfAbsent(oid, absent -> index).reconcile(index);
    }

    private void event(String letter, RecordedIndex index, Deque<String> fields) {
        long stamp = letter.equals("L") ? 0 : number(fields);
        switch (letter) {
            case "P" -> entry(index, fields).ifPresent(entry -> histories.planned(index.oid(), stamp, entry));
            case "L", "A" -> entry(index, fields).ifPresent(entry -> histories.added(index.oid(), stamp, entry));
            case "T" -> {
                long start = number(fields);
                while (!fields.isEmpty()) {
                    histories.returned(index.oid(), stamp, tid(fields), start);
                }
            }
            default -> scan(index, fields);
        }
    }

    private static Optional<byte[]> entry(RecordedIndex index, Deque<String> fields) {
        long tid = tid(fields);
        List<@Nullable String> key = RowLiteral.parse(text(fields));
        try {
            return Optional.of(Keys.entry(index.layout(), key, tid));
        } catch (BadInputException e) {
            index.skip(Messages.describe(e));
            return Optional.empty();
        }
    }

    private void scan(RecordedIndex index, Deque<String> fields) {
        long start = number(fields);
        boolean backward = text(fields).equals("B");
        long rows = number(fields);
        ScanBounds bounds = new ScanBounds(index, List.copyOf(fields));
        if (bounds.isWidened()) {
            index.countWidenedScan();
        }
        timeline.putRead(Timeline.at(start), index.oid(), bounds.read(backward, rows));
    }

    private RecordedIndex index(Deque<String> fields) {
        RecordedIndex index = indexes.get(number(fields));
        if (index == null) {
            throw new BadInputException("the line uses an index that no line has described");
        }
        return index;
    }

    private static long tid(Deque<String> fields) {
        long tid = number(fields);
        if (tid >>> (Keys.TID_BYTES * Byte.SIZE) != 0) {
            throw new BadInputException(tid + " is too large to be a TID");
        }
        return tid;
    }

    private static long number(Deque<String> fields) {
        String text = text(fields);
        if (!NUMBER.matcher(text).matches()) {
            throw new BadInputException(quote(text) + " is not a number of at most 15 digits");
        }
        return Long.parseLong(text);
    }

    private static String text(Deque<String> fields) {
        if (fields.isEmpty()) {
            throw new BadInputException("the line has too few fields");
        }
        return fields.remove();
    }
}
