package io.piotree.engine;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The open snapshots and cursors. Writers never wait for them, since one may belong to the writer's own thread; so
 * the OPQ memory that they keep is capped instead, by ending the oldest. Safe across threads.
 */
final class Readers {
    private record Pinned(Reader reader, Version version) {}

    private final Set<Reader> open = ConcurrentHashMap.newKeySet();
    private final long limit;
    private final AtomicLong nextCheck = new AtomicLong();

    Readers(long limit) {
        this.limit = limit;
    }

    void add(Reader reader) {
        open.add(reader);
    }

    void remove(Reader reader) {
        open.remove(reader);
    }

    int count() {
        return open.size();
    }

    void endAll() {
        open.forEach(Reader::close);
    }

    void enforceLimit(Version current) {
        long due = nextCheck.get();
        if (current.retiredBytes() < due || !nextCheck.compareAndSet(due, current.retiredBytes() + limit / 16)) {
            return;
        }
        List<Pinned> pinned = new ArrayList<>();
        for (Reader reader : open) {
            Version version = reader.versionOrNull();
            if (version != null) {
                pinned.add(new Pinned(reader, version));
            }
        }
        pinned.sort(Comparator.comparingLong((Pinned each) -> each.version().retiredBytes())
                .reversed());
        // Beyond what the next newer one keeps, a version keeps at most its own OPQ, and at most what was retired
        // since.
        long kept = 0;
        long newer = current.retiredBytes();
        for (Pinned each : pinned) {
            Version version = each.version();
            kept += Math.max(0, Math.min(version.queueBytes(), newer - version.retiredBytes()));
            newer = version.retiredBytes();
            if (kept > limit) {
                each.reader().expire();
            }
        }
    }

    EndedReaderException expired() {
        return new EndedReaderException(limit);
    }
}
