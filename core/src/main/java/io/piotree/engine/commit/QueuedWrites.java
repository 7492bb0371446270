package io.piotree.engine.commit;

import io.piotree.engine.config.Settings;
import io.piotree.engine.version.TreeState;
import io.piotree.engine.version.Version;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.Journal;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The records that would bring a version's OPQ up to date from some LSN, without what later writes replaced. */
public final class QueuedWrites implements Journal.Tail {
    private static final int RECORD_BYTES = 64 << 10;

    private final Version version;

    public QueuedWrites(Version version) {
        this.version = version;
    }

    @Override
    public void writeSince(long lsn, Journal.Appender log) throws IOException {
        for (TreeState tree : version.catalogue().queuedFrom(0)) {
            // An operation that is still queued in a deleted range came after that.
            List<FlushRange> ranges = tree.ranges().all().stream()
                    .filter(deleted -> deleted.lsn() >= lsn)
                    .map(deleted -> deleted.keys().in(tree.id()))
                    .toList();
            if (!ranges.isEmpty()) {
                log.append(LogicalRedo.deleting(ranges));
            }
            EntryCursor entries = tree.queue().loggedSince(lsn, version.lsn());
            for (Entry entry = entries.next(); entry != null; ) {
                List<Operation> operations = new ArrayList<>();
                for (int bytes = 0; entry != null && bytes < RECORD_BYTES; entry = entries.next()) {
                    operations.add(new Operation(entry.kind(), tree.id(), entry.key(), entry.value()));
                    bytes += Settings.batchBytes(entry.keyLength(), 0) + entry.valueLength();
                }
                log.append(LogicalRedo.of(operations));
            }
        }
    }
}
