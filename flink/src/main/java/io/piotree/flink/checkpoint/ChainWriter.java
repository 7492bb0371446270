package io.piotree.flink.checkpoint;

import io.piotree.KeyRange;
import io.piotree.TreeView;
import io.piotree.flink.store.Write;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.core.fs.RefCountedFile;
import org.jspecify.annotations.Nullable;

/** Writes the pieces of one checkpoint's {@link Chain}, from the tables as they were at its barrier. */
record ChainWriter(List<TreeView> tables, Uploads uploads, Scratch scratch, Sizes sizes) {
    /** One that needs no other. */
    Chain first() throws IOException {
        return new Chain(0, 0, slices(Write.keyOf(0, Write.NOTHING), null, 0), List.of());
    }

    /** Takes the journal since the base's barrier. */
    Chain after(Chain base, List<RefCountedFile> journal) throws IOException {
        // If the state has doubled, a delta would be most of it, and then have to be written again as slices.
        if (journal.stream().mapToLong(file -> file.getFile().length()).sum() > base.weight()
                && liveBytes() > 2 * base.weight()) {
            return first();
        }
        BitSet due = base.due(sizes.sliceBytes());
        Chain chain = sweep(base, due);
        if (due.cardinality() == base.slices().size()) {
            return chain;
        }
        if (chain.deltas().size() >= sizes.deltas()) {
            List<Piece> some = chain.toMerge();
            try (Run merged = new Folded(scratch.fetch(chain, some))) {
                chain = chain.with(uploads.piece(some.get(some.size() - 1).number(), merged), some.size(), 0);
            }
        }
        try (Run writes = new Folded(chain.unapplied(scratch.sort(journal), chain.number()))) {
            LongAdder deletes = new LongAdder();
            Piece delta = uploads.piece(chain.number(), () -> {
                Write write = writes.next();
                deletes.add(write != null && write.kind() == Write.Kind.DELETE ? 1 : 0);
                return write;
            });
            // A delete is small, whatever it makes dead. So once half of the slices are, the next checkpoint writes all
            // afresh.
            boolean isMostlyDead = deletes.sum() > 0 && liveBytes() < chain.weight() / 2;
            return chain.with(delta, 0, isMostlyDead ? chain.weight() : delta == null ? 0 : delta.weight());
        }
    }

    private long liveBytes() {
        return tables.stream()
                .mapToLong(table -> table.approximateSize(KeyRange.all()))
                .sum();
    }

    private Chain sweep(Chain base, BitSet due) throws IOException {
        List<Chain.Slice> slices = new ArrayList<>();
        for (int i = 0; i < base.slices().size(); ) {
            if (due.get(i)) {
                int end = due.nextClearBit(i);
                slices.addAll(slices(base.slices().get(i).from(), base.endOf(end - 1), base.number() + 1));
                i = end;
            } else {
                slices.add(base.slices().get(i++));
            }
        }
        return base.swept(
                slices,
                due.stream()
                        .mapToLong(i -> base.slices().get(i).piece().weight())
                        .sum());
    }

    /** At least one, though it be empty. */
    private List<Chain.Slice> slices(byte[] from, byte @Nullable [] end, long number) throws IOException {
        List<Chain.Slice> slices = new ArrayList<>();
        try (Run entries = new StoredRun(tables, from, end)) {
            Write first = entries.next();
            do {
                byte[] start = slices.isEmpty() || first == null ? from : first.key();
                slices.add(new Chain.Slice(start, uploads.piece(number, first, entries, sizes.sliceBytes())));
            } while ((first = entries.next()) != null);
        }
        return slices;
    }
}
