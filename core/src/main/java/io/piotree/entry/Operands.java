package io.piotree.entry;

import io.piotree.recovery.Encoder;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * Walks the payload of a merge, or of several on one key. Two such payloads, the older first, make another.
 *
 * <pre>
 * each operand: number 1 + its time, or 0; number its time to live, or 0; bytes
 * </pre>
 *
 * An operand's time says whether the key had expired when it came. If so it starts a new value, which lives for its
 * time to live. It needs no time unless something in its tree expires.
 */
public final class Operands {
    public static final long UNTIMED = -1;

    /** The most that a time adds to an operand that had none. */
    public static final int TIME_BYTES = 6;

    private final byte[] payload;
    private int at;
    private long time;
    private long timeToLive;
    private int start;

    public Operands(byte[] payload) {
        this.payload = payload;
    }

    public static Operation merge(int tree, byte[] key, byte[] operand, long time, long timeToLive) {
        int head = Encoder.lengthOf(time + 1) + Encoder.lengthOf(timeToLive) + Encoder.lengthOf(operand.length);
        byte[] stored = new byte[head + operand.length + Tag.BYTES];
        add(new Encoder(stored), time, timeToLive, operand);
        Tag.write(stored, stored.length, Tag.Holds.OPERANDS, 0);
        return new Operation(Kind.TAGGED, tree, key, stored);
    }

    /** The stored value for a payload. */
    public static byte[] stored(byte[] payload) {
        return Tag.after(payload, Tag.Holds.OPERANDS, 0);
    }

    /** The same merge, with this time for all that has none. */
    public static Operation timed(Operation merge, long now) {
        Encoder out = new Encoder(merge.value().length);
        for (Operands each = new Operands(Entry.of(merge).payload()); each.next(); ) {
            add(out, each.time == UNTIMED ? now : each.time, each.timeToLive, each.bytes());
        }
        return new Operation(Kind.TAGGED, merge.tree(), merge.key(), stored(out.toArray()));
    }

    /** A payload to the same effect, in which neighbours of one time are combined as far as the merger can. */
    public static byte[] combined(byte[] payload, Fold fold) {
        Encoder out = new Encoder(64);
        Operands each = new Operands(payload);
        for (boolean more = each.next(); more; ) {
            long time = each.time;
            long timeToLive = each.timeToLive;
            List<byte[]> alike = new ArrayList<>();
            for (; more && each.time == time && each.timeToLive == timeToLive; more = each.next()) {
                alike.add(each.bytes());
            }
            byte[] one = fold.combine(alike);
            for (byte[] operand : one == null ? alike : List.of(one)) {
                add(out, time, timeToLive, operand);
            }
        }
        return out.length() < payload.length ? out.toArray() : payload;
    }

    /** Whether bytes that have not been checked can be walked, and have an operand. */
    public static boolean isPossible(byte[] payload) {
        try {
            for (Operands each = new Operands(payload); each.next(); ) {
                if (each.time > Tag.NEVER || each.timeToLive > Tag.NEVER) {
                    return false;
                }
            }
            return payload.length > 0;
        } catch (IndexOutOfBoundsException e) {
            return false;
        }
    }

    static void add(Encoder out, long time, long timeToLive, byte[] operand) {
        out.number(time + 1).number(timeToLive).bytes(operand);
    }

    public boolean next() {
        if (at == payload.length) {
            return false;
        }
        time = number() - 1;
        timeToLive = number();
        long length = number();
        start = at;
        at += (int) Objects.checkIndex(length, payload.length - at + 1L);
        return true;
    }

    public long time() {
        return time;
    }

    /** Whether it came after a value that had this expiry. One with no time comes now. */
    public boolean cameAfter(long expiry, Time now) {
        return expiry == 0 || (expiry != Tag.NEVER && expiry <= timeOr(now));
    }

    /** That of a value that it starts. */
    public long expiry(Time now) {
        return timeToLive == 0 ? Tag.NEVER : Tag.expiry(timeOr(now), timeToLive);
    }

    private long timeOr(Time now) {
        return time == UNTIMED ? now.now() : time;
    }

    public long timeToLive() {
        return timeToLive;
    }

    public byte[] bytes() {
        return Arrays.copyOfRange(payload, start, at);
    }

    private long number() {
        long number = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = payload[at++];
            number |= (long) (next & 0x7f) << Objects.checkIndex(shift, Long.SIZE - 1);
            if (next >= 0) {
                return number;
            }
        }
    }
}
