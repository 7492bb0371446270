package io.piotree.tree.update;

import io.piotree.entry.Entry;
import io.piotree.recovery.Operation.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Takes the entries that a shrink drops, and keeps those whose values lie outside. */
final class HiddenValues implements Consumer<Entry> {
    private final List<byte[]> references = new ArrayList<>();

    @Override
    public void accept(Entry hidden) {
        if (hidden.kind() == Kind.PUT_OUTSIDE) {
            references.add(hidden.value());
        }
    }

    void free(NodeWriter writer) throws IOException {
        for (byte[] reference : references) {
            writer.freeValue(reference);
        }
    }
}
