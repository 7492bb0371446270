package io.piotree.engine.commit;

import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.Epoch;
import io.piotree.engine.version.Version;
import io.piotree.entry.Time;
import io.piotree.opq.QueueEditor;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.FlushStart;
import io.piotree.recovery.LogicalRedo;
import io.piotree.storage.DataFile;
import io.piotree.storage.Extent;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;

/** The version that a follower is putting together, out of its readers' sight. Guarded by the write lock. */
public final class NextVersion {
    private final Versions versions;
    private final QueuedValues values;
    private final DataFile data;
    private final Time time;
    private final QueueEditor editor;
    private Version next;

    NextVersion(Versions versions, QueuedValues values, DataFile data, Time time) {
        this.versions = versions;
        this.values = values;
        this.data = data;
        this.time = time;
        this.editor = versions.pages().editor();
        this.next = versions.current();
        editor.mirror();
    }

    public Catalogue catalogue() {
        return next.catalogue();
    }

    public Epoch epoch() {
        return next.epoch();
    }

    public void redo(LogicalRedo record, long lsn, long end) throws IOException {
        time.recorded(record.time());
        values.add(record, lsn, data, new DeadValues());
        next = next.after(record, lsn, lsn, end, editor);
    }

    /** The log has said that a flush may take what is before this LSN. */
    public void beginFlush(long lsn) {
        editor.beginFlush(lsn);
    }

    /** Whether a flush that it was not told of in time has left it wrong. It must then start afresh. */
    public boolean takeSplitFold() {
        return editor.takeSplitFold();
    }

    public void flush(List<FlushStart> starts, Edit edit) {
        Catalogue before = next.catalogue();
        values.remove(values.takenBy(starts));
        next = next.after(starts, edit, editor);
        if (!edit.rules().isEmpty()) {
            next.catalogue().takeMergersOf(before);
        }
    }

    /** As {@link io.piotree.recovery.Mirror#checkpoint}. Returns where the values lie that are no longer queued. */
    public List<Extent> checkpoint(Catalogue checkpointed, IntFunction<List<FlushStart>> flushed, long lsn) {
        Set<QueuedValues.Queued> gone = new HashSet<>(values.all());
        Set<Integer> trees = new TreeSet<>();
        next.catalogue().queuedFrom(0).forEach(tree -> trees.add(tree.id()));
        values.keys().forEach(key -> trees.add(key.tree()));
        for (int tree : trees) {
            flush(
                    checkpointed.has(tree)
                            ? flushed.apply(tree)
                            : List.of(new FlushStart(Long.MAX_VALUE, List.of(FlushRange.all(tree)))),
                    Edit.NONE);
        }
        next = next.mirroring(checkpointed, lsn);
        time.recorded(checkpointed.time().millis());
        values.all().forEach(gone::remove);
        return gone.stream().map(queued -> queued.value().extent(data)).toList();
    }

    /** Shows it to readers, and frees the pages that none of them has. */
    public Version publish() {
        versions.publish(next.inEraOf(versions.current()));
        versions.reclaim();
        return versions.current();
    }
}
