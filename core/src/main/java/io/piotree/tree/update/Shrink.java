package io.piotree.tree.update;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.storage.Counter;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.LeafCursor;
import io.piotree.tree.node.NodeReader;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The paper's shrink: a leaf's runs and the new entries become one base, without deletes and what has been replaced or
 * has expired.
 */
final class Shrink {
    private Shrink() {}

    /**
     * Takes the leaf's segments from {@code read} and adds its live entries to {@code into}. It frees the leaf's extent
     * and the outside values that die with it.
     */
    static void into(
            EntryList into, Leaf leaf, NodeReader.Segments read, @Nullable EntryCursor newer, NodeWriter writer)
            throws IOException {
        HiddenValues hidden = new HiddenValues();
        copyLive(into, LeafCursor.of(leaf, read, newer, Bounds.ALL, hidden), hidden, writer);
        hidden.free(writer);
        writer.free(leaf.ref().extent());
    }

    static void copyLive(EntryList into, EntryCursor entries, HiddenValues hidden, NodeWriter writer)
            throws IOException {
        int expired = 0;
        for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
            if (entry.expiry() <= writer.horizon()) {
                hidden.accept(entry);
                expired++;
            } else if (entry.outlivesShrinks()) {
                into.add(entry);
            }
        }
        writer.counters().add(Counter.EXPIRED, expired);
    }
}
