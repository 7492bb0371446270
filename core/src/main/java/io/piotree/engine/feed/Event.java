package io.piotree.engine.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.Keys;
import io.piotree.entry.Operands;
import io.piotree.entry.Tag;
import io.piotree.entry.Time;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import io.piotree.tree.node.ValueReader;
import java.io.IOException;

/**
 * One change, with its tree by name and its value in it.
 *
 * @param key for a range, its low end
 * @param value for a range, its high end, which is empty for none; for a rename, the new name in UTF-8
 * @param expiry for a merge, that of a value that it starts
 * @param time for a merge, as {@link Operands#time}
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record Event(Type type, String tree, byte[] key, byte[] value, long expiry, long time) {
    Event(Type type, String tree, byte[] key, byte[] value, long expiry) {
        this(type, tree, key, value, expiry, Operands.UNTIMED);
    }

    /** The order is part of the format. */
    public enum Type {
        PUT,
        DELETE,
        MERGE,
        DELETE_RANGE,
        DROP_TREE,
        RENAME_TREE
    }

    /** Takes an operation whose arrays it may keep, and that has at most one operand. */
    public static Event of(String tree, Operation operation, ValueReader values, Time time) throws IOException {
        if (operation.kind() == Kind.PUT || operation.kind() == Kind.DELETE) {
            return new Event(
                    operation.kind() == Kind.PUT ? Type.PUT : Type.DELETE,
                    tree,
                    operation.key(),
                    operation.value(),
                    Tag.NEVER);
        }
        Entry entry = Entry.of(operation);
        if (!entry.isOperands()) {
            return new Event(Type.PUT, tree, operation.key(), values.valueOf(entry), entry.expiry());
        }
        Operands operand = new Operands(entry.payload());
        operand.next();
        return new Event(Type.MERGE, tree, operation.key(), operand.bytes(), operand.expiry(time), operand.time());
    }

    public static Event ofRange(String tree, Bounds keys) {
        byte[] high = keys.high();
        return new Event(Type.DELETE_RANGE, tree, keys.low(), high == null ? Keys.LEAST : high, Tag.NEVER);
    }

    public static Event ofDrop(String tree) {
        return new Event(Type.DROP_TREE, tree, Keys.LEAST, Keys.LEAST, Tag.NEVER);
    }

    public static Event ofRename(String tree, String name) {
        return new Event(Type.RENAME_TREE, tree, Keys.LEAST, name.getBytes(UTF_8), Tag.NEVER);
    }

    /** About the memory that it takes. */
    public int bytes() {
        return 96 + key.length + value.length;
    }
}
