package io.piotree.engine.commit;

import io.piotree.engine.version.Catalogue;
import io.piotree.entry.Entry;
import io.piotree.entry.Operands;
import io.piotree.entry.Tag;
import io.piotree.entry.Time;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * What the logged writes mean for expiry. An operand applies to the value that its key had at its time, so that value
 * must stay in the leaves, expired or not, until the operand has been flushed. Guarded by the write lock.
 */
final class Expiries {
    private static final int SHARES = 16;

    /** Of the log, up to and with an LSN. None of its operands is older than the time. */
    private record Stretch(long lastLsn, long time) {}

    private final Time time;

    /** The trees that have been written something that expires. */
    private final Set<Integer> trees = new HashSet<>();

    /** Oldest first. */
    private final List<Stretch> stretches = new ArrayList<>();

    private volatile long earliest = Tag.NEVER;
    private volatile boolean hasHadTimes;

    Expiries(Time time) {
        this.time = time;
    }

    /** The same record, with the time on each operand that needs it. So times never fall as the log goes on. */
    LogicalRedo timed(LogicalRedo record, Catalogue catalogue) {
        boolean hasOperands = false;
        for (Operation operation : record.operations()) {
            addExpiry(operation);
            hasOperands |= Tag.isOperands(operation);
        }
        if (!hasOperands || (trees.isEmpty() && !catalogue.hasExpiring())) {
            return record;
        }
        Predicate<Operation> needsTime = operation -> Tag.isOperands(operation)
                && (trees.contains(operation.tree())
                        || catalogue.tree(operation.tree()).hasExpiring());
        if (record.operations().stream().noneMatch(needsTime)) {
            return record;
        }
        long now = time.now();
        return LogicalRedo.of(
                record.ranges(),
                record.operations().stream()
                        .map(operation -> needsTime.test(operation) ? Operands.timed(operation, now) : operation)
                        .toList());
    }

    /** Takes a record that recovery has read, and that ends before this LSN. */
    void redo(LogicalRedo record, long end) {
        record.operations().forEach(this::addExpiry);
        logged(record, end);
    }

    /** The same for one that it has {@linkplain #timed timed}. */
    void logged(LogicalRedo record, long end) {
        for (Operation operation : record.operations()) {
            if (Tag.isOperands(operation) && trees.contains(operation.tree())) {
                for (Operands each = new Operands(Entry.of(operation).payload()); each.next(); ) {
                    addTime(each.time(), end - 1);
                }
            }
        }
    }

    /** What had expired by then is needed by no operand that was logged from this LSN on. */
    long horizon(LongSupplier oldestLsn) {
        if (!stretches.isEmpty()) {
            long oldest = oldestLsn.getAsLong();
            stretches.removeIf(stretch -> stretch.lastLsn() < oldest);
        }
        return stretches.stream().mapToLong(Stretch::time).reduce(time.now(), Math::min);
    }

    /** Of the writes since {@link #forgetEarliest}. Any thread may ask. */
    long earliest() {
        return earliest;
    }

    /** Any thread may ask. */
    boolean hasHadTimes() {
        return hasHadTimes;
    }

    void forgetEarliest() {
        earliest = Tag.NEVER;
    }

    /** For a log that is about to be redone, and whose LSNs may have gone back. */
    void forgetTimes() {
        stretches.clear();
    }

    void forget(Set<Integer> dropped) {
        trees.removeAll(dropped);
    }

    private void addExpiry(Operation operation) {
        long expiry = Tag.NEVER;
        if (Tag.isOperands(operation)) {
            Operands first = new Operands(operation.value());
            first.next();
            expiry = first.expiry(time);
            if (first.time() != Operands.UNTIMED) {
                trees.add(operation.tree());
            }
        } else if (operation.kind() == Kind.TAGGED || operation.kind() == Kind.PUT_OUTSIDE) {
            expiry = Entry.of(operation).expiry();
        }
        if (expiry != Tag.NEVER) {
            trees.add(operation.tree());
            if (expiry < earliest) {
                earliest = expiry;
            }
        }
    }

    private void addTime(long at, long lsn) {
        if (at == Operands.UNTIMED) {
            return;
        }
        if (!hasHadTimes) {
            hasHadTimes = true;
        }
        int last = stretches.size() - 1;
        // The newest grows until it is its share of them all, so they stay few and about equal.
        if (last > 0
                && (stretches.get(last).lastLsn() - stretches.get(last - 1).lastLsn()) * SHARES
                        <= lsn - stretches.get(0).lastLsn()) {
            stretches.set(
                    last, new Stretch(lsn, Math.min(at, stretches.get(last).time())));
        } else {
            stretches.add(new Stretch(lsn, at));
        }
    }
}
