package io.piotree.trace.replay;

import io.piotree.trace.model.Kind;
import io.piotree.trace.model.Operation;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link Tally} for each kind of operation, and the mismatches. Each thread has its own, and they are added up. */
public final class Tallies {
    private final List<Tally> byKind =
            Stream.of(Kind.values()).map(kind -> new Tally()).toList();
    private long mismatches;
    private @Nullable Mismatch firstMismatch;

    /** A read that found fewer entries than its rows. */
    public record Mismatch(Operation.Read read, long found) {}

    Tallies() {}

    @SuppressWarnings("EnumOrdinal") // It is on every operation's path.
    public Tally of(Kind kind) {
        return byKind.get(kind.ordinal());
    }

    public long mismatches() {
        return mismatches;
    }

    /** The earliest in the trace. */
    public @Nullable Mismatch firstMismatch() {
        return firstMismatch;
    }

    void addMismatch(Mismatch mismatch) {
        mismatches++;
        keepEarlier(mismatch);
    }

    void add(Tallies other) {
        for (Kind kind : Kind.values()) {
            of(kind).add(other.of(kind));
        }
        mismatches += other.mismatches;
        if (other.firstMismatch != null) {
            keepEarlier(other.firstMismatch);
        }
    }

    private void keepEarlier(Mismatch mismatch) {
        if (firstMismatch == null
                || mismatch.read().place() < firstMismatch.read().place()) {
            firstMismatch = mismatch;
        }
    }
}
