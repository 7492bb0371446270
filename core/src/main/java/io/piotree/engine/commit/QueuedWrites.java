package io.piotree.engine.commit;

import io.piotree.engine.config.Settings;
import io.piotree.engine.version.TreeState;
import io.piotree.engine.version.Version;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.History;
import io.piotree.entry.Time;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.Journal;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.LostWritesException;
import io.piotree.recovery.Operation;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.ValueReader;
import io.piotree.tree.search.BufferCosts;
import io.piotree.tree.search.MultiPathSearch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The records that would bring a version's OPQ up to date from some LSN, without what later writes replaced. */
public final class QueuedWrites implements Journal.Tail {
    private static final int RECORD_BYTES = 64 << 10;

    private final Version version;
    private final NodeReader nodes;
    private final Time time;

    public QueuedWrites(Version version, NodeReader nodes, Time time) {
        this.version = version;
        this.nodes = nodes;
        this.time = time;
    }

    @Override
    public void writeSince(long lsn, Journal.Appender log) throws IOException {
        if (time.toStore().millis() > 0) {
            log.append(LogicalRedo.ofTime(time.toStore().millis()));
        }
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
                    for (Operation operation : operationsFor(tree, entry)) {
                        operations.add(operation);
                        bytes += Settings.batchBytes(operation.key().length, 0) + operation.value().length;
                    }
                }
                log.append(LogicalRedo.of(operations));
            }
        }
    }

    /** The log may still have some of a key's operands, so it is given what they all come to. */
    private List<Operation> operationsFor(TreeState tree, Entry entry) throws IOException {
        byte[] key = entry.key();
        if (!entry.isOperands()) {
            return List.of(new Operation(entry.kind(), tree.id(), key, entry.value()));
        }
        Root root = tree.root();
        Entry older = new Entry();
        boolean isLost = false;
        if (entry.isOpen() && !tree.ranges().hides(key)) {
            if (root != null && MultiPathSearch.find(nodes, root, BufferCosts.IGNORED, key, older)) {
                entry.layOver(older);
            } else {
                isLost = Loss.of(tree.losses(), key) != null;
            }
        }
        History history = tree.resolver(new ValueReader(nodes.reader(), nodes.cache()), time)
                .historyOf(entry);
        List<Operation> operations = history.toOperations(tree.id(), key);
        if (isLost
                || history.isLost()
                || !operations.stream().allMatch(each -> each.value().length <= Operation.MAX_LOGGED_VALUE)) {
            throw new LostWritesException("the log has lost merges into a value that it cannot be given again");
        }
        return operations;
    }
}
