package io.piotree.engine.flush;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.version.TreeState;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.entry.History;
import io.piotree.entry.Keys;
import io.piotree.entry.Tag;
import io.piotree.opq.OperationQueue;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import io.piotree.tree.node.Inquest;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.Resolver;
import io.piotree.tree.node.Root;
import io.piotree.tree.search.BufferCosts;
import io.piotree.tree.search.MultiPathSearch;
import io.piotree.tree.update.NodeWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One tree's sorted entries on their way to a bupdate. Here operands meet the values that they apply to, which one
 * MPSearch finds for many keys. So each entry in the leaves stands alone, and a lookup of a merged key is still one
 * read.
 */
final class Intake {
    /** The values that one search finds are all in memory. */
    private static final int KEYS_A_SEARCH = 256;

    private final StoreParts store;
    private final TreeState tree;
    private final List<Loss> losses;
    private final int likelyBytes;
    private final EntryList entries;

    /** Each entry of operands that has yet to be taken, with what lies beneath it. */
    private final Deque<Entry> merges = new ArrayDeque<>();

    /** How many of the first of those have been looked up. */
    private int searched;

    private long bytes;
    private int taken;

    /** {@code likelyBytes} is what it will be given if it is given much, or 0 if that is not known. */
    Intake(StoreParts store, TreeState tree, List<Loss> losses, int likelyBytes) {
        this.likelyBytes = likelyBytes;
        this.entries = EntryList.growingTo(likelyBytes);
        this.store = store;
        this.tree = tree;
        this.losses = losses;
    }

    /** As they were added. */
    EntryList entries() {
        return entries;
    }

    /** What they took of the OPQ. */
    long bytes() {
        return bytesOfFirst(entries.size());
    }

    /** About the same, for so many of them. */
    long bytesOfFirst(int count) {
        return (bytes == 0 ? 0 : bytes * count / entries.size())
                + entries.offset(count)
                + (long) OperationQueue.OVERHEAD * count;
    }

    void add(Entry entry) {
        if (entry.isDelete() && !losses.isEmpty() && Loss.of(losses, entry.key()) != null) {
            // Its absence would prove nothing.
            entries.addLastingDelete(entry.key());
        } else if (entry.isDelete() && entry.valueLength() > 0) {
            entries.add(Kind.DELETE, entry.key(), Keys.LEAST);
        } else {
            entries.add(entry);
        }
        if (entry.isOperands()) {
            Entry merge = entries.show(entries.size() - 1, new Entry());
            Entry beneath = entry.beneath();
            if (beneath != null) {
                merge.layOver(beneath);
            }
            merges.addLast(merge);
            for (Entry older = beneath; older != null; older = older.beneath()) {
                bytes += older.valueLength();
            }
        }
    }

    boolean hasMore() {
        return taken < entries.size();
    }

    /** The next entries, with none of operands: at least one, and all unless merged values would outgrow a flush. */
    EntryList take(@Nullable Root root, NodeWriter writer) throws IOException {
        if (merges.isEmpty()) {
            int first = taken;
            taken = entries.size();
            return first == 0 ? entries : entries.from(first);
        }
        Resolver resolver = store.resolverOf(tree);
        // Entries have a quarter of a flush's memory. Folded values may come to half, and their keys add a little.
        EntryList folded = EntryList.growingTo(2 * likelyBytes + likelyBytes / 4);
        EntryCursor rest = entries.cursor(taken, entries.size());
        for (long left = store.settings().flushBytes(); left > 0 && hasMore(); taken++) {
            Entry entry = requireNonNull(rest.next());
            if (entry.isOperands()) {
                History history = foldNext(root, resolver);
                if (history.isClogged()) {
                    tree.rules().clogged().add(ByteBuffer.wrap(entry.key()));
                }
                entry = Entry.of(history.toOperation(tree.id(), entry.key()));
                writer.copy(entry, folded);
            } else {
                folded.add(entry);
            }
            left -= entry.valueLength() > Operation.MAX_INLINE_VALUE ? entry.valueLength() : 2L * entry.valueLength();
        }
        return folded;
    }

    private History foldNext(@Nullable Root root, Resolver resolver) throws IOException {
        if (root != null && searched == 0) {
            search(root);
        }
        Entry merge = merges.removeFirst();
        searched--;
        if (!losses.isEmpty() && merge.isOpen() && Loss.of(losses, merge.key()) != null) {
            return History.lost(Tag.NEVER);
        }
        try {
            return resolver.historyOf(merge);
        } catch (IOException e) {
            Entry oldest = merge.oldest();
            if (!oldest.isOutside() || oldest.isOperands()) {
                throw e;
            } else if (!Inquest.isDamaged(
                    resolver.values().of(oldest), resolver.values().reader())) {
                return resolver.historyOf(merge);
            }
            store.health().warn("has lost a value in tree \"" + tree.name() + "\", and its merges with it", e);
            return History.lost(resolver.expiryOf(merge));
        }
    }

    private void search(Root root) throws IOException {
        List<Entry> open =
                merges.stream().limit(KEYS_A_SEARCH).filter(Entry::isOpen).toList();
        searched = Math.min(merges.size(), KEYS_A_SEARCH);
        try (MultiPathSearch search = new MultiPathSearch(
                store.flushNodes(),
                root,
                BufferCosts.IGNORED,
                (nth, found) -> open.get(nth).layOver(found.copy()))) {
            for (Entry merge : open) {
                search.add(merge.key());
            }
            search.finish();
        }
    }
}
