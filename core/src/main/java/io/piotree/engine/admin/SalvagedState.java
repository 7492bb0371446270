package io.piotree.engine.admin;

import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.CheckpointState;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.FlushEnd;
import io.piotree.engine.version.Version;
import io.piotree.entry.Time;
import io.piotree.opq.QueueEditor;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Recoverable;
import io.piotree.recovery.Redo;
import io.piotree.recovery.Scavenger;
import io.piotree.recovery.UndoImage;
import io.piotree.slab.Slabs;
import io.piotree.storage.DataFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The version that a damaged store's checkpoint and logs add up to. It ignores space. */
final class SalvagedState implements Recoverable, Redo.Target, Scavenger.Losses, AutoCloseable {
    private final DataFile data;
    private final Slabs slabs = new Slabs();
    private final QueueEditor editor = new QueueEditor(slabs, 16, 8 << 10, 0);
    private final List<String> warnings = new ArrayList<>();
    private boolean flushLogIsDamaged;
    private long time;
    private Version version = Version.opened(Catalogue.EMPTY, 0);

    SalvagedState(DataFile data) {
        this.data = data;
    }

    Version version() {
        return version;
    }

    Time.Stored time() {
        Time.Stored saved = version.catalogue().time();
        return new Time.Stored(Math.max(time, saved.millis()), saved.ownClock());
    }

    List<String> warnings() {
        return warnings;
    }

    @Override
    public void restore(Decoder in, byte[] bitmap) throws IOException {
        // The store's id is not checked, since a damaged header cannot confirm it.
        version = Version.opened(CheckpointState.Saved.decode(in, data).catalogue(), 0);
    }

    @Override
    public void applyFlush(Decoder in) throws IOException {
        Catalogue before = version.catalogue();
        version = Version.opened(before.after(FlushEnd.decode(in, before, data).edit()), 0);
    }

    @Override
    public void beforeWriting() {}

    @Override
    public void reserveValue(byte[] reference, Decoder source) {}

    @Override
    public void writeBack(List<UndoImage> images) {
        data.setAtRisk(images);
    }

    @Override
    public void redo(long lsn, long end, LogicalRedo record, Decoder source) throws IOException {
        for (Operation operation : record.operations()) {
            String name = "tree " + operation.tree() + ", whose name is lost";
            if (flushLogIsDamaged && version.catalogue().isFree(operation.tree(), name)) {
                version = version.after(List.of(), Edit.ofNewTree(operation.tree(), name), editor);
            }
        }
        version.catalogue().checkTreesOf(record, source);
        version = version.after(record, lsn, lsn, end, editor);
        time = Math.max(time, record.time());
    }

    @Override
    public void flushLog(IOException cause) {
        flushLogIsDamaged = true;
        warnings.add(cause.getMessage() + "; ranges and trees that were deleted lately may be back");
    }

    @Override
    public void redoLog(IOException cause) {
        warnings.add(cause.getMessage() + "; some recent writes may be missing, from any tree");
    }

    @Override
    public void close() {
        slabs.close();
    }
}
