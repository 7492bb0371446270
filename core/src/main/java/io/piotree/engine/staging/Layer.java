package io.piotree.engine.staging;

import io.piotree.engine.commit.KeyRanges;
import io.piotree.engine.version.GapWalk;
import io.piotree.entry.Bounds;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.MergeCursor;
import io.piotree.opq.QueuedRanges;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Some of a transaction's writes to one tree. Its ranges hide what older layers hold, but none of its own entries.
 *
 * @param entries shows deletes too
 */
record Layer(GapWalk.Opener entries, QueuedRanges deleted) {
    /** Opens a walk of layers, newest first, that lie over something else. */
    static EntryCursor open(List<Layer> layers, GapWalk.Opener beneath, Bounds bounds, Path file) throws IOException {
        if (layers.isEmpty()) {
            return beneath.open(bounds);
        }
        GapWalk.Opener older = gap -> open(layers.subList(1, layers.size()), beneath, gap, file);
        Layer newest = layers.get(0);
        return MergeCursor.of(
                List.of(newest.entries.open(bounds), GapWalk.open(newest.deleted, List.of(), bounds, older, file)),
                bounds.descending());
    }

    /** All that they delete, as one layer's. */
    static QueuedRanges deletedBy(List<Layer> layers) {
        KeyRanges all = new KeyRanges();
        layers.forEach(layer -> layer.deleted.all().forEach(range -> all.add(0, range.keys())));
        return new QueuedRanges(
                all.ranges().stream()
                        .map(range -> new QueuedRanges.Deleted(Bounds.of(range), 0))
                        .toList(),
                all.bytes(),
                0);
    }
}
