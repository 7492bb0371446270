package io.piotree;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.engine.feed.Event;
import io.piotree.entry.Operands;
import java.time.Instant;
import java.util.Optional;

/** One write, as a {@link ChangeFeed} shows it. What its type does not have throws {@link IllegalStateException}. */
public final class Change {
    /** An entry's expiry is no change of its own. */
    public enum Type {
        /** It has a key, a value and perhaps an expiry. */
        PUT,
        /** It has a key. */
        DELETE,
        /** It has a key, an operand for its value, and perhaps the expiry for a key that was absent. */
        MERGE,
        /** It has a range. A short range may come as the deletes of its keys instead. */
        DELETE_RANGE,
        DROP_TREE,
        /** It has the new name, whose earlier entries are gone. */
        RENAME_TREE
    }

    private final Event event;

    Change(Event event) {
        this.event = event;
    }

    public Type type() {
        return switch (event.type()) {
            case PUT -> Type.PUT;
            case DELETE -> Type.DELETE;
            case MERGE -> Type.MERGE;
            case DELETE_RANGE -> Type.DELETE_RANGE;
            case DROP_TREE -> Type.DROP_TREE;
            case RENAME_TREE -> Type.RENAME_TREE;
        };
    }

    /** The name that it had then. */
    public String tree() {
        return event.tree();
    }

    /** Not a copy. */
    public byte[] key() {
        require(type() == Type.PUT || type() == Type.DELETE || type() == Type.MERGE, "key");
        return event.key();
    }

    /** Not a copy. */
    public byte[] value() {
        require(type() == Type.PUT || type() == Type.MERGE, "value");
        return event.value();
    }

    /** It may have passed. */
    public Optional<Instant> expiry() {
        return Limits.instantOf(event.expiry());
    }

    /**
     * When a merge came: it found its key absent if that had expired by then. It may be empty if nothing in the tree
     * expires.
     */
    public Optional<Instant> time() {
        return event.time() == Operands.UNTIMED ? Optional.empty() : Optional.of(Instant.ofEpochMilli(event.time()));
    }

    public KeyRange range() {
        require(type() == Type.DELETE_RANGE, "range");
        return event.value().length == 0 ? KeyRange.from(event.key()) : KeyRange.between(event.key(), event.value());
    }

    public String newName() {
        require(type() == Type.RENAME_TREE, "new name");
        return new String(event.value(), UTF_8);
    }

    @Override
    public String toString() {
        return type() + " in " + tree();
    }

    private void require(boolean has, String what) {
        if (!has) {
            throw new IllegalStateException("a " + type() + " has no " + what);
        }
    }
}
