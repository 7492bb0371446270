package io.piotree.entry;

import io.piotree.recovery.FlushRange;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys from {@code low} up to but not including {@code high}, which is null for no end; and a way to walk them. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record Bounds(byte[] low, byte @Nullable [] high, boolean descending) {
    public static final Bounds ALL = from(Keys.LEAST);

    public static Bounds from(byte[] low) {
        return new Bounds(low, null, false);
    }

    /** It keeps the array. */
    public static Bounds only(byte[] key) {
        return new Bounds(key, Keys.after(key), false);
    }

    public static Bounds of(FlushRange range) {
        return new Bounds(range.low(), range.high(), false);
    }

    public boolean isEmpty() {
        return !Keys.isBelow(low, high);
    }

    /** Whether the walk stops short of the end of all keys. */
    public boolean hasEnd() {
        return descending ? low.length > 0 : high != null;
    }

    /** How many of the first bytes of {@code low} every key within the bounds starts with. */
    public int sharedPrefix() {
        int shared = 0;
        if (high != null) {
            shared = Keys.commonPrefix(low, 0, low.length, high, 0, high.length);
            // The end of a prefix's range is that prefix with its last byte raised, and any greatest bytes cut off.
            if (shared + 1 != high.length || shared == low.length || (byte) (low[shared] + 1) != high[shared]) {
                return shared;
            }
            shared++;
        }
        while (shared < low.length && low[shared] == (byte) 0xff) {
            shared++;
        }
        return shared;
    }

    /** Whether any key from {@code from} up to {@code to} is within the bounds. */
    public boolean overlaps(byte[] from, byte @Nullable [] to) {
        return Keys.isBelow(from, high) && Keys.isBelow(low, to);
    }

    /** Whether every key from {@code from} up to {@code to} is. */
    public boolean encloses(byte[] from, byte @Nullable [] to) {
        return !Keys.isBelow(from, low) && (high == null || (to != null && !Keys.isBelow(high, to)));
    }

    public boolean contains(byte[] key) {
        return !Keys.isBelow(key, low) && Keys.isBelow(key, high);
    }

    /** The keys that are within both, to be walked in this direction. */
    public Bounds within(Bounds other) {
        return new Bounds(
                Keys.isBelow(low, other.low) ? other.low : low,
                high != null && Keys.isBelow(high, other.high) ? high : other.high,
                descending);
    }

    /** What the walk passes before it comes to the other's keys; or null if that is nothing. */
    public @Nullable Bounds before(Bounds other) {
        return descending ? above(other) : below(other);
    }

    /** What is left of the walk once it is past the other's keys; or null if that is nothing. */
    public @Nullable Bounds after(Bounds other) {
        return descending ? below(other) : above(other);
    }

    /** What is left without the other's keys: none, one or two parts, in the order of the walk. */
    public List<Bounds> without(Bounds other) {
        return Stream.of(before(other), after(other))
                .flatMap(Stream::ofNullable)
                .toList();
    }

    private @Nullable Bounds below(Bounds other) {
        Bounds part = within(new Bounds(Keys.LEAST, other.low, false));
        return part.isEmpty() ? null : part;
    }

    private @Nullable Bounds above(Bounds other) {
        Bounds part = other.high == null ? null : within(from(other.high));
        return part == null || part.isEmpty() ? null : part;
    }

    public FlushRange in(int tree) {
        return new FlushRange(tree, low, high);
    }

    public boolean contains(Entry entry) {
        return entry.compareKey(low) >= 0 && (high == null || entry.compareKey(high) < 0);
    }

    /** What is left of the walk from this key on, the key included. */
    public Bounds startingAt(byte[] key) {
        if (descending) {
            return Keys.isBelow(key, high) ? new Bounds(low, Keys.after(key), true) : this;
        }
        return Keys.isBelow(low, key) ? new Bounds(key, high, false) : this;
    }

    /** The walk as far as this key, which is within the bounds, and included. */
    public Bounds endingAt(byte[] key) {
        return descending ? new Bounds(key, high, true) : new Bounds(low, Keys.after(key), false);
    }
}
