package io.piotree.engine.commit;

import io.piotree.engine.version.Catalogue;
import io.piotree.entry.Entry;
import io.piotree.entry.Operands;
import io.piotree.entry.Tag;
import io.piotree.entry.Time;
import io.piotree.recovery.Journal;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.function.Predicate;

/**
 * What the logged writes mean for expiry. An operand applies to the value that its key had at its time, so that value
 * must stay in the leaves, expired or not, until the operand has been flushed. Guarded by the write lock, which the
 * public methods take for themselves.
 */
public final class Expiries {
    private static final int SHARES = 16;

    /** Of the log, up to and with an LSN. None of its operands is older than the time. */
    private record Stretch(long lastLsn, long time) {}

    private final Commits commits;
    private final Lock writeLock;
    private final Health health;
    private final Time time;

    /** The trees that have been written something that expires. */
    private final Set<Integer> trees = new HashSet<>();

    /** Oldest first. */
    private final List<Stretch> stretches = new ArrayList<>();

    private volatile long earliest = Tag.NEVER;
    private volatile boolean hasHadTimes;

    private boolean redone;
    private boolean hasHadOperands;

    Expiries(Commits commits, Lock writeLock, Health health) {
        this.commits = commits;
        this.writeLock = writeLock;
        this.health = health;
        this.time = commits.time();
    }

    /**
     * What had expired by then can go from the leaves. During redo nothing can, since an operand may be still to come.
     */
    public long horizon() {
        return mayBeAny() ? commits.withLock(() -> redone ? oldestTime() : 0) : 0;
    }

    /**
     * For a flush that has gone by the {@link #horizon}, before its end. An operand may have stopped holding that back
     * only because a later write replaced it, which must then last too.
     */
    public void syncForHorizon() throws IOException {
        if (hasHadTimes) {
            commits.journal().sync(commits.journal().head());
        }
    }

    /** Whether the store may have an entry that expires. */
    public boolean mayBeAny() {
        return commits.current().catalogue().hasExpiring() || earliest != Tag.NEVER;
    }

    /** The first to come of the writes since {@link #forgetEarliest}. */
    public long earliest() {
        return earliest;
    }

    public void forgetEarliest() {
        commits.locked(() -> earliest = Tag.NEVER);
    }

    /** Whether the OPQ may have operands, once recovery is over. */
    boolean mayBeOperands() {
        return redone && hasHadOperands;
    }

    void afterRedo() {
        redone = true;
        time.recordWith(this::recordTime);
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
            hasHadOperands |= Tag.isOperands(operation);
            if (Tag.isOperands(operation) && trees.contains(operation.tree())) {
                for (Operands each = new Operands(Entry.of(operation).payload()); each.next(); ) {
                    addTime(each.time(), end - 1);
                }
            }
        }
    }

    /** For a log that is about to be redone, and whose LSNs may have gone back. */
    void forgetTimes() {
        stretches.clear();
    }

    void forget(Set<Integer> dropped) {
        trees.removeAll(dropped);
    }

    /** Of the operands that are still queued, or else the store's. */
    private long oldestTime() {
        if (!stretches.isEmpty()) {
            long oldest = commits.current().oldestLsn();
            stretches.removeIf(stretch -> stretch.lastLsn() < oldest);
        }
        return stretches.stream().mapToLong(Stretch::time).reduce(time.now(), Math::min);
    }

    /** Logs the time, so that what a reader has found expired stays so. A reader does not wait for that, nor fail. */
    private void recordTime() {
        if (!health.isWritable() || !writeLock.tryLock()) {
            return;
        }
        try {
            long now = time.toStore().millis();
            Journal journal = commits.journal();
            if (health.isWritable() && journal.append(LogicalRedo.ofTime(now).encode(), false) != Journal.NO_ROOM) {
                journal.write();
                time.recorded(now);
            }
        } catch (IOException e) {
            health.fail(e);
        } finally {
            writeLock.unlock();
        }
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
