package io.piotree.tree.node;

import io.piotree.entry.Entry;
import io.piotree.entry.Fold;
import io.piotree.entry.History;
import io.piotree.entry.Keys;
import io.piotree.entry.Operands;
import io.piotree.entry.Tag;
import io.piotree.entry.Time;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Works out what one tree's entries come to. An entry's expiry takes no merger, and no I/O unless operands have been
 * spilled. Operands with nothing beneath them are taken to be of an absent key. Safe across threads.
 */
public record Resolver(ValueReader values, @Nullable Fold fold, Time time) {
    /** 0 for a delete. */
    public long expiryOf(Entry entry) throws IOException {
        if (!entry.isOperands()) {
            return entry.isDelete() ? 0 : entry.expiry();
        }
        long expiry = 0;
        for (Entry each : oldestFirst(entry)) {
            expiry = each.isOperands() ? History.expiryAfter(expiry, values.valueOf(each), time) : expiryOf(each);
        }
        return expiry;
    }

    public boolean isLive(Entry entry) throws IOException {
        return !entry.isDelete() && !time.hasPassed(expiryOf(entry));
    }

    /** Takes an entry that is live. */
    public byte[] valueOf(Entry entry) throws IOException {
        return entry.holds() == Tag.Holds.VALUE ? values.valueOf(entry) : valueOf(historyOf(entry));
    }

    public byte[] valueOf(History history) throws IOException {
        checkNotLost(history);
        byte[] value = history.value();
        if (value == null || !history.operands().isEmpty()) {
            throw new UnmergedException(history);
        }
        return value;
    }

    public void checkNotLost(History history) throws DamagedFileException {
        if (history.isLost()) {
            throw values.reader()
                    .data()
                    .damage(
                            0,
                            "the key's merges apply to a value that was lost to damage, or that passed 1 GiB unmerged");
        }
    }

    /** With as many of its operands applied as can be. */
    public History historyOf(Entry entry) throws IOException {
        History history = new History(fold);
        for (Entry each : oldestFirst(entry)) {
            if (each.isOperands()) {
                history.addAll(values.valueOf(each), time);
            } else if (each.isOutside() && each.expiry() != expiryOf(entry)) {
                // A later operand starts afresh, so it need not be read.
                history.set(Keys.LEAST, each.expiry());
            } else if (each.holds() == Tag.Holds.HISTORY) {
                history.restore(values.valueOf(each), each.expiry());
            } else if (!each.isDelete()) {
                history.set(each.isOutside() ? values.valueOf(each) : each.payloadToRead(), each.expiry());
            }
        }
        history.fold();
        return history;
    }

    /** One entry to the same effect, with nothing beneath it. */
    public Entry flat(Entry entry) throws IOException {
        if (entry.beneath() == null) {
            return entry;
        } else if (!entry.isOpen()) {
            return Entry.of(historyOf(entry).toOperation(0, entry.key()));
        }
        ByteArrayOutputStream payload = new ByteArrayOutputStream();
        for (Entry each : oldestFirst(entry)) {
            payload.writeBytes(values.valueOf(each));
        }
        return Entry.of(new Operation(Kind.TAGGED, 0, entry.key(), Operands.stored(payload.toByteArray())));
    }

    /** Puts, deletes and single merges to the same effect, with their values in them. */
    public List<Operation> operationsOf(int tree, Entry entry) throws IOException {
        byte[] key = entry.key();
        List<Operation> all = new ArrayList<>(1);
        for (Entry each : oldestFirst(entry)) {
            if (each.isOperands()) {
                for (Operands operand = new Operands(values.valueOf(each)); operand.next(); ) {
                    all.add(Operands.merge(tree, key, operand.bytes(), operand.time(), operand.timeToLive()));
                }
            } else if (each.holds() == Tag.Holds.HISTORY) {
                all.addAll(historyOf(each).toOperations(tree, key));
            } else {
                all.add(
                        each.isDelete()
                                ? Operation.delete(tree, key)
                                : Tag.put(tree, key, values.valueOf(each), each.expiry()));
            }
        }
        return all;
    }

    private static Deque<Entry> oldestFirst(Entry entry) {
        Deque<Entry> all = new ArrayDeque<>(2);
        for (Entry each = entry; each != null; each = each.beneath()) {
            all.addFirst(each);
        }
        return all;
    }
}
