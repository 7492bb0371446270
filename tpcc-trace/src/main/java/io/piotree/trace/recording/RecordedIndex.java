package io.piotree.trace.recording;

import static io.piotree.trace.support.BadInputException.quote;

import io.piotree.trace.model.Column;
import io.piotree.trace.model.ColumnType;
import io.piotree.trace.model.IndexDefinition;
import io.piotree.trace.support.BadInputException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the logs say of one index. */
final class RecordedIndex {
    /**
     * A column, and what a trace does not keep of it.
     *
     * @param collated whether the server orders it by a collation, and so not by its bytes
     */
    record Attribute(Column column, boolean nullable, boolean collated) {
        /** Reads type:flags. */
        static Attribute parse(String field) {
            int colon = field.indexOf(':');
            String flags = field.substring(colon + 1);
            ColumnType type = ColumnType.named(field.substring(0, Math.max(colon, 0)));
            return new Attribute(
                    new Column(type, flags.contains("d"), flags.contains("f")),
                    !flags.contains("n"),
                    flags.contains("c"));
        }
    }

    private final long oid;
    private final long file;
    private final String name;
    private final List<Attribute> attributes;
    private final @Nullable IndexDefinition layout;
    private @Nullable String obstacle;
    private boolean copied;
    private long widenedScans;
    private long unknownEntries;

    RecordedIndex(long oid, long file, String name, List<Attribute> attributes) {
        this.oid = oid;
        this.file = file;
        this.name = name;
        this.attributes = attributes;
        this.layout = attributes.isEmpty()
                ? null
                : new IndexDefinition(
                        0, name, attributes.stream().map(Attribute::column).toList());
    }

    long oid() {
        return oid;
    }

    String name() {
        return name;
    }

    List<Attribute> attributes() {
        return attributes;
    }

    /** For encoding keys. Its id is not the trace's, which depends on the indexes that are left out. */
    IndexDefinition layout() {
        if (layout == null) {
            throw new BadInputException("the index " + quote(name) + " is used, but has no columns");
        }
        return layout;
    }

    /** Takes another backend's description of it. */
    void reconcile(RecordedIndex other) {
        if (other.file != file) {
            skip("it was rebuilt while recording, as by TRUNCATE, REINDEX or VACUUM FULL");
        }
    }

    void skip(String reason) {
        obstacle = obstacle == null ? reason : obstacle;
    }

    boolean isSkipped() {
        return obstacle != null;
    }

    void markCopied() {
        copied = true;
    }

    /** Call once all the logs have been read. */
    void requireCopied() {
        if (!copied) {
            skip("it was made after the recording began");
        }
    }

    void countWidenedScan() {
        widenedScans++;
    }

    void countUnknownEntry() {
        unknownEntries++;
    }

    /** Each way in which the trace departs from what the server did. */
    List<String> notes() {
        String index = "the index " + quote(name);
        if (obstacle != null) {
            return List.of(index + " is skipped: " + obstacle);
        }
        List<String> notes = new ArrayList<>();
        if (attributes.stream().anyMatch(Attribute::collated)) {
            notes.add(index + " is sorted by its bytes, not by its collation");
        }
        if (widenedScans > 0) {
            notes.add(index + " has " + widenedScans + " scan(s) whose bounds are wider than their conditions");
        }
        if (unknownEntries > 0) {
            notes.add(index + " returned " + unknownEntries
                    + " entries whose inserts were not recorded, so its reads may be mismatches");
        }
        return notes;
    }
}
