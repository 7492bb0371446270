package io.piotree.flink.store;

import io.piotree.KeyRange;
import io.piotree.PioTree;
import io.piotree.Snapshot;
import io.piotree.TreeView;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One state's tree. Only the task's thread writes it, and every write goes to the journal too. Any thread may read. */
public sealed class Table permits ListTable {
    final PioTree tree;

    private final int number;
    private final Layout layout;
    private final Journal journal;

    private @Nullable Sweeper sweeper;

    Table(int number, Layout layout, PioTree tree, Journal journal) {
        this.number = number;
        this.layout = layout;
        this.tree = tree;
        this.journal = journal;
    }

    public int number() {
        return number;
    }

    public Layout layout() {
        return layout;
    }

    /** Its entries as they are stored, now. */
    public TreeView latest() {
        return tree;
    }

    /** The same, in a snapshot. */
    public TreeView in(Snapshot snapshot) {
        return snapshot.tree(tree.name());
    }

    public byte @Nullable [] get(byte[] key) {
        return get(tree, key);
    }

    public byte @Nullable [] get(TreeView view, byte[] key) {
        byte[] stored = view.get(key);
        return stored == null ? null : whole(view, key, stored);
    }

    /** The value that a stored one stands for. */
    public byte[] whole(TreeView view, byte[] key, byte[] stored) {
        return stored;
    }

    /** How many of the entries that follow a stored value are parts of it. */
    int partsOf(byte[] stored) {
        return 0;
    }

    public Walk walk(TreeView view, KeyRange range) {
        return new Walk(this, view, view.scan(range));
    }

    public void put(byte[] key, byte[] value) {
        store(key, value);
        written(key.length + value.length);
    }

    public void delete(byte[] key) {
        remove(key);
        written(key.length);
    }

    /** Null deletes it. */
    public final void set(byte[] key, byte @Nullable [] value) {
        if (value == null) {
            delete(key);
        } else {
            put(key, value);
        }
    }

    /** Has its writes pay for removing what has expired, or with null stops that. */
    public void sweep(@Nullable Expiry expiry) {
        sweeper = expiry == null ? null : new Sweeper(this, expiry);
    }

    /** For a restore, which the journal knows nothing of. */
    public Loader loader() {
        return new Loader(this);
    }

    /** Gives the entries that a whole value is stored as, in order of key, and returns how many of them are parts. */
    int cut(byte[] key, byte[] whole, BiConsumer<byte[], byte[]> entries) {
        entries.accept(key, whole);
        return 0;
    }

    /** Hears of each stored value that a restore brings. */
    void loaded(byte[] stored) {}

    final void store(byte[] key, byte[] value) {
        tree.put(key, value);
        record(Write.Kind.PUT, key, value);
    }

    final void remove(byte[] key) {
        tree.delete(key);
        record(Write.Kind.DELETE, key, Write.NOTHING);
    }

    final void record(Write.Kind kind, byte[] key, byte[] value) {
        journal.record(kind, number, key, value);
    }

    /** To be called once a write is whole. */
    final void written(int bytes) {
        if (sweeper != null) {
            sweeper.written(bytes);
        }
    }
}
