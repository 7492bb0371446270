package io.piotree.entry;

import io.piotree.recovery.Encoder;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a key's merges come to: a value, and the operands that its merger is not there to apply, or has refused. It
 * depends on no older entry. Stored, it is a payload of {@link Operands}: the first is one byte that says what it
 * starts from, and if that is a value the second is the value. One user at a time.
 */
public final class History {
    /** A merger's result may be as long as a put's value. */
    public static final int LONGEST_VALUE = 256 << 20;

    /** What cannot be folded is kept up to this length. */
    public static final int LONGEST = 1 << 30;

    private static final int OPERANDS_AT_A_TIME = 1024;

    /** Of the heap, for operands that cannot be applied. Each flush of their key has to hold them all. */
    private static final int CLOGGED = 2 << 20;

    private static final int ARRAY_BYTES = 24;

    // What a stored one starts from.
    private static final byte NOTHING = 0;
    private static final byte VALUE = 1;
    private static final byte LOST = 2;

    private final @Nullable Fold fold;
    private final List<byte[]> operands = new ArrayList<>();
    private byte @Nullable [] value;
    private long expiry;
    private boolean lost;
    private @Nullable Throwable failure;
    private int added;

    /** That of an absent key. */
    public History(@Nullable Fold fold) {
        this.fold = fold;
    }

    /** Starts again from a put. */
    public void set(byte @Nullable [] put, long until) {
        value = put;
        expiry = until;
        lost = false;
        failure = null;
        operands.clear();
    }

    /** Starts again from one that was stored. */
    public void restore(byte[] payload, long until) {
        Operands stored = new Operands(payload);
        stored.next();
        byte[] from = stored.bytes();
        set(Arrays.equals(from, new byte[] {VALUE}) && stored.next() ? stored.bytes() : null, until);
        lost = value == null && !Arrays.equals(from, new byte[] {NOTHING});
        while (stored.next()) {
            add(stored.bytes());
        }
    }

    /** That of a key whose value damage has taken. */
    public static History lost(long until) {
        History history = new History(null);
        history.set(null, until);
        history.lost = true;
        return history;
    }

    public void addAll(byte[] payload, Time now) {
        for (Operands each = new Operands(payload); each.next(); ) {
            if (each.cameAfter(expiry, now)) {
                set(null, each.expiry(now));
            }
            add(each.bytes());
        }
    }

    /** What {@link #addAll} would make of an expiry. It needs neither the value nor the merger. */
    public static long expiryAfter(long before, byte[] payload, Time now) {
        long expiry = before;
        for (Operands each = new Operands(payload); expiry != Tag.NEVER && each.next(); ) {
            expiry = each.cameAfter(expiry, now) ? each.expiry(now) : expiry;
        }
        return expiry;
    }

    private void add(byte[] operand) {
        operands.add(operand);
        if (++added % OPERANDS_AT_A_TIME == 0) {
            fold();
        }
    }

    /** Applies the operands, up to the first that the merger refuses. The rest are for after this. */
    public void fold() {
        if (fold == null || lost || failure != null || operands.isEmpty()) {
            return;
        }
        byte[] one = operands.size() == 1 ? null : fold.combine(operands);
        if (one != null && apply(fold, one) == null) {
            operands.clear();
        }
        int applied = 0;
        while (applied < operands.size() && (failure = apply(fold, operands.get(applied))) == null) {
            applied++;
        }
        operands.subList(0, applied).clear();
    }

    /** Returns why it has changed nothing, or null. */
    private @Nullable Throwable apply(Fold merger, byte[] operand) {
        try {
            byte[] merged = merger.apply(value, operand);
            if (merged.length > LONGEST_VALUE) {
                return new IllegalArgumentException(
                        "a value of " + merged.length + " bytes is over the limit of 256 MiB");
            }
            value = merged;
            return null;
        } catch (Exception | Error e) {
            return e;
        }
    }

    public byte @Nullable [] value() {
        return value;
    }

    /** Those that are still to be applied. */
    public List<byte[]> operands() {
        return operands;
    }

    public long expiry() {
        return expiry;
    }

    public boolean isLost() {
        return lost;
    }

    /** What the merger threw, if there is one. */
    public @Nullable Throwable failure() {
        return failure;
    }

    /** Whether it has so many that the key should take no more. */
    public boolean isClogged() {
        return !lost
                && !operands.isEmpty()
                && operands.stream()
                                .mapToLong(each -> each.length + ARRAY_BYTES)
                                .sum()
                        > CLOGGED;
    }

    /** How many operands it has been given. */
    public int added() {
        return added;
    }

    /** One entry that stands for all of it. */
    public Operation toOperation(int tree, byte[] key) {
        if (value != null && operands.isEmpty()) {
            return Tag.put(tree, key, value, expiry);
        }
        long length =
                operands.stream().mapToLong(operand -> operand.length + 8L).sum() + (value == null ? 0 : value.length);
        boolean isKept = !lost && length < LONGEST - Long.SIZE;
        Encoder out = new Encoder(isKept ? (int) length + Long.SIZE : Long.SIZE);
        Operands.add(out, Operands.UNTIMED, 0, new byte[] {!isKept ? LOST : value == null ? NOTHING : VALUE});
        if (isKept) {
            Stream.concat(Stream.ofNullable(value), operands.stream())
                    .forEach(each -> Operands.add(out, Operands.UNTIMED, 0, each));
        }
        return new Operation(Kind.TAGGED, tree, key, Tag.after(out.toArray(), Tag.Holds.HISTORY, expiry));
    }

    /** A put or a delete, and then merges, to the same effect. It must not be lost. */
    public List<Operation> toOperations(int tree, byte[] key) {
        List<Operation> all = new ArrayList<>();
        all.add(value == null ? Operation.delete(tree, key) : Tag.put(tree, key, value, expiry));
        // At time 0 nothing has expired, and a time to live is an expiry.
        boolean ends = expiry != Tag.NEVER;
        operands.forEach(
                each -> all.add(Operands.merge(tree, key, each, ends ? 0 : Operands.UNTIMED, ends ? expiry : 0)));
        return all;
    }
}
