package io.piotree.recovery;

import io.piotree.io.Alignment;
import io.piotree.io.DamagedFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Where a log's live records are. A log is a ring: the byte at an LSN lies at {@code (lsn - base) % capacity}.
 *
 * @param spans in order, never empty; each open of the store appends to a span of its own
 * @param sealed whether the last span ends where it says, as the others do, rather than there or later
 */
record LogLayout(long base, int capacity, List<Span> spans, boolean sealed) {
    /** The base and the capacity are multiples of this, the largest tear unit. */
    static final int GRAIN = 64 << 10;

    static final int MAX_CAPACITY = 1 << 30;

    /** Records from {@code start} to {@code end}, all durable. */
    record Span(long start, long end, long salt) {
        static Span fresh(long start) {
            // 63 bits, since the encoding has no sign.
            return new Span(start, start, ThreadLocalRandom.current().nextLong() >>> 1);
        }
    }

    /** A log with no records, whose first will come after {@code lsn} and lie at the start of the file. */
    static LogLayout empty(long lsn, int capacity) {
        long base = Alignment.up(lsn, GRAIN);
        return new LogLayout(base, Alignment.up(capacity, GRAIN), List.of(Span.fresh(base)), false);
    }

    long start() {
        return spans.get(0).start();
    }

    Span last() {
        return spans.get(spans.size() - 1);
    }

    long offsetOf(long lsn) {
        return (lsn - base) % capacity;
    }

    LogLayout endingAt(long end) {
        List<Span> changed = new ArrayList<>(spans);
        changed.set(spans.size() - 1, new Span(last().start(), end, last().salt()));
        return new LogLayout(base, capacity, changed, sealed);
    }

    LogLayout seal() {
        return new LogLayout(base, capacity, spans, true);
    }

    /** Without the records before {@code lsn}, which is the start or the end of one. */
    LogLayout startingAt(long lsn) {
        List<Span> kept = new ArrayList<>();
        for (int i = 0; i < spans.size(); i++) {
            Span span = spans.get(i);
            if (lsn < span.end() || i == spans.size() - 1) {
                kept.add(new Span(Math.max(span.start(), lsn), span.end(), span.salt()));
            }
        }
        return new LogLayout(base, capacity, kept, sealed);
    }

    /** With a new span, which starts on a tear unit of its own. A log with no records takes the new capacity. */
    LogLayout resumed(int tearUnit, int newCapacity) {
        List<Span> kept = new ArrayList<>(spans);
        kept.removeIf(span -> span.start() >= span.end());
        if (kept.isEmpty()) {
            return empty(last().end(), newCapacity);
        }
        kept.add(Span.fresh(Alignment.up(last().end(), tearUnit)));
        return new LogLayout(base, capacity, kept, false);
    }

    void encode(Encoder out) {
        out.number(base).number(capacity).number(sealed ? 1 : 0).number(spans.size());
        for (Span span : spans) {
            out.number(span.start()).number(span.end()).number(span.salt());
        }
    }

    static LogLayout decode(Decoder in) throws DamagedFileException {
        long base = in.number();
        int capacity = in.number(MAX_CAPACITY);
        boolean sealed = in.number(1) == 1;
        List<Span> spans = new ArrayList<>();
        long previous = base;
        for (int left = in.count(); left > 0; left--) {
            Span span = new Span(in.number(), in.number(), in.number());
            if (span.start() < previous || span.end() < span.start()) {
                throw in.damage("a log's spans are out of order");
            }
            spans.add(span);
            previous = span.end();
        }
        if (spans.isEmpty()
                || capacity == 0
                || (base | capacity) % GRAIN != 0
                || previous > Long.MAX_VALUE / 2
                || previous - spans.get(0).start() > (long) capacity + GRAIN) {
            throw in.damage("a log's layout is impossible");
        }
        return new LogLayout(base, capacity, spans, sealed);
    }
}
