package io.piotree.engine.version;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.entry.Entry;
import io.piotree.entry.Fold;
import io.piotree.entry.Time;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Encoder;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import io.piotree.storage.DataFile;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A store's trees, and the subtrees that have been detached from them but not yet freed. Immutable. A change costs the
 * logarithm of the number of trees.
 *
 * <p>Ids are never reused, so a handle or a log record that outlives its tree cannot reach another.
 */
public final class Catalogue {
    /** Each is on the heap, and in every checkpoint. */
    public static final int MAX_TREES = 1_000_000;
    /** The id of a tree that does not exist, and so is empty. */
    public static final int NO_TREE = -1;

    /** The most that a tree's id, height and lengths take in a checkpoint. */
    private static final int FRAMING = 11;

    private static final int RULES_BYTES = 18;

    public static final Catalogue EMPTY = new Catalogue();

    // None is written once it has been handed out.
    private Treap<Integer, TreeState> trees = new Treap<>();
    /** Those that have something queued. */
    private Treap<Integer, TreeState> queued = new Treap<>();

    /** Those that have stored entries that expire. */
    private Treap<Integer, TreeState> expiring = new Treap<>();

    private Treap<String, Integer> ids = new Treap<>();
    private int size;
    private int buffered;
    private long encodedBytes;
    private int nextId;
    private List<Root> detached = List.of();
    private FeedState feed = FeedState.NEW;
    private Time.Stored time = Time.Stored.NEW;

    private Catalogue() {}

    private Catalogue(Catalogue other) {
        trees = other.trees;
        queued = other.queued;
        ids = other.ids;
        size = other.size;
        buffered = other.buffered;
        encodedBytes = other.encodedBytes;
        nextId = other.nextId;
        detached = other.detached;
        expiring = other.expiring;
        feed = other.feed;
        time = other.time;
    }

    public int find(String name) {
        Integer id = ids.get(name);
        return id == null ? NO_TREE : id;
    }

    /** Those of the callers' trees. */
    public List<String> names() {
        return trees().stream()
                .map(TreeState::name)
                .filter(name -> !name.equals(FeedState.ARCHIVE))
                .sorted()
                .toList();
    }

    public int size() {
        return size;
    }

    public boolean has(int id) {
        return trees.get(id) != null;
    }

    /** A tree that has yet to be made is empty. One that has been dropped is refused. */
    public TreeState tree(int id) {
        TreeState tree = trees.get(id);
        if (tree != null) {
            return tree;
        }
        checkNotDropped(id);
        return new TreeState(id, "", null);
    }

    /** Null if the tree has no leaves, or does not exist. */
    public @Nullable Root rootOf(int id) {
        TreeState tree = trees.get(id);
        return tree == null ? null : tree.root();
    }

    public void checkNotDropped(int id) {
        if (id != NO_TREE && id < nextId && !has(id)) {
            throw new IllegalStateException("the tree has been dropped");
        }
    }

    /** For a record that was read from a log. */
    public void checkTreesOf(LogicalRedo record, Decoder source) throws DamagedFileException {
        for (Operation operation : record.operations()) {
            checkExists(operation.tree(), source);
            if (!Entry.of(operation).isPossible()) {
                throw source.damage("an operation's tag or operands make no sense");
            }
        }
        for (FlushRange range : record.ranges()) {
            checkExists(range.tree(), source);
        }
    }

    private void checkExists(int id, Decoder source) throws DamagedFileException {
        if (!has(id)) {
            throw source.damage("it writes to tree " + id + ", which does not exist");
        }
    }

    /** Of the trees that have any. */
    Map<Integer, List<Loss>> losses() {
        Map<Integer, List<Loss>> losses = new TreeMap<>();
        for (TreeState tree : treesFrom(0)) {
            if (!tree.losses().isEmpty()) {
                losses.put(tree.id(), tree.losses());
            }
        }
        return losses;
    }

    /** Likewise. */
    Map<Integer, TreeRules> rules() {
        Map<Integer, TreeRules> rules = new TreeMap<>();
        for (TreeState tree : treesFrom(0)) {
            if (!tree.rules().isNone()) {
                rules.put(tree.id(), tree.rules());
            }
        }
        return rules;
    }

    /** For one that has been read from the files anew: it gets the callers' mergers that the last one had. */
    public void takeMergersOf(Catalogue last) {
        Map<Integer, Fold> byOrigin = new HashMap<>();
        last.rules()
                .values()
                .forEach(rules -> byOrigin.put(rules.origin(), rules.own().get()));
        rules().values().forEach(rules -> rules.own().set(byOrigin.get(rules.origin())));
    }

    /** The same, for a follower: it also gets what the last one had queued, which is only for trees that it has. */
    Catalogue withQueuesOf(Catalogue last) {
        Catalogue changed = new Catalogue(this);
        for (TreeState tree : last.queuedFrom(0)) {
            changed.set(tree.id(), tree(tree.id()).withQueue(tree.queue(), tree.ranges()));
        }
        takeMergersOf(last);
        return changed;
    }

    public FeedState feed() {
        return feed;
    }

    /** As of the last checkpoint that was read. */
    public Time.Stored time() {
        return time;
    }

    public Catalogue at(Time.Stored now) {
        Catalogue changed = new Catalogue(this);
        changed.time = now;
        return changed;
    }

    /** In order of id. */
    public List<TreeState> trees() {
        List<TreeState> all = new ArrayList<>(size);
        treesFrom(0).forEach(all::add);
        return all;
    }

    /** The trees with this id or a greater one, in order. */
    public Iterable<TreeState> treesFrom(int id) {
        return trees.from(id);
    }

    /** Those of them that have operations or ranges queued. */
    public Iterable<TreeState> queuedFrom(int id) {
        return queued.from(id);
    }

    public boolean hasExpiring() {
        return !expiring.isEmpty();
    }

    /** Only their ids and roots are up to date. */
    public Iterable<TreeState> expiring() {
        return expiring.from(0);
    }

    public boolean hasBuffers() {
        return buffered > 0;
    }

    /** At least what its trees take in a checkpoint. */
    public long encodedBytes() {
        return encodedBytes;
    }

    public List<Root> detached() {
        return detached;
    }

    /** All that reaches space: the trees' roots, and the detached subtrees. */
    public List<Root> roots() {
        return Stream.concat(trees().stream().flatMap(tree -> Stream.ofNullable(tree.root())), detached.stream())
                .toList();
    }

    /** The edit that makes a tree. */
    public Edit making(String name) {
        if (size == MAX_TREES) {
            throw new IllegalStateException("a store holds at most " + MAX_TREES + " trees");
        }
        if (nextId == Operation.MAX_TREE) {
            throw new IllegalStateException(
                    "a store makes at most " + nextId + " trees in its life; a backup of it starts afresh");
        }
        return Edit.ofNewTree(nextId, name);
    }

    /** Whether a tree of this id and name could be made. */
    public boolean isFree(int id, String name) {
        return id >= nextId && id < Operation.MAX_TREE && find(name) == NO_TREE;
    }

    Catalogue with(TreeState tree) {
        Catalogue changed = new Catalogue(this);
        changed.set(tree.id(), tree);
        return changed;
    }

    public Catalogue after(Edit edit) {
        Catalogue changed = new Catalogue(this);
        edit.made().forEach((id, name) -> changed.set(id, new TreeState(id, name, null)));
        edit.roots().forEach((id, root) -> changed.set(id, changed.tree(id).withRoot(root.orElse(null))));
        edit.losses().forEach((id, losses) -> changed.set(id, changed.tree(id).withLosses(losses)));
        edit.rules().forEach((id, rules) -> changed.set(id, changed.tree(id).withRules(rules)));
        edit.dropped().forEach(id -> changed.set(id, null));
        changed.feed = Objects.requireNonNullElse(edit.feed(), feed);
        changed.detached = Stream.concat(
                        detached.stream().limit(detached.size() - edit.reclaimed()), edit.detached().stream())
                .toList();
        return changed;
    }

    /** Adds, changes or with null removes a tree. */
    private void set(int id, @Nullable TreeState tree) {
        TreeState old = trees.get(id);
        trees = trees.with(id, id, tree);
        queued = queued.with(id, id, tree != null && tree.hasQueued() ? tree : null);
        buffered += (hasBuffers(tree) ? 1 : 0) - (hasBuffers(old) ? 1 : 0);
        if (old == null
                || tree == null
                || !Objects.equals(old.root(), tree.root())
                || old.rules().isNone() != tree.rules().isNone()) {
            encodedBytes += encodedBytes(tree) - encodedBytes(old);
            expiring = expiring.with(id, id, tree != null && tree.hasExpiring() ? tree : null);
        }
        if (old == null && tree != null) {
            ids = ids.with(tree.name(), id, id);
            nextId = Math.max(nextId, id + 1);
            size++;
        } else if (old != null && tree == null) {
            ids = ids.with(old.name(), id, null);
            size--;
        }
    }

    private static int encodedBytes(@Nullable TreeState tree) {
        if (tree == null) {
            return 0;
        }
        Root root = tree.root();
        return FRAMING
                + (tree.rules().isNone() ? 0 : RULES_BYTES)
                + tree.name().getBytes(UTF_8).length
                + (root == null ? 0 : root.ref().encoded().length);
    }

    private static boolean hasBuffers(@Nullable TreeState tree) {
        Root root = tree == null ? null : tree.root();
        return root != null && root.ref().has(NodeRef.BUFFERS);
    }

    void encode(Encoder out) {
        out.number(nextId).number(size);
        for (TreeState tree : treesFrom(0)) {
            Root.encode(tree.root(), out.number(tree.id()).bytes(tree.name().getBytes(UTF_8)));
        }
        Edit.encodeDetached(detached, out);
    }

    static Catalogue decode(Decoder in, DataFile data) throws DamagedFileException {
        Catalogue catalogue = new Catalogue();
        int nextId = in.number(Operation.MAX_TREE);
        for (int left = in.count(); left > 0; left--) {
            int id = in.number(nextId - 1);
            String name = new String(in.bytes(), UTF_8);
            if (!catalogue.isFree(id, name)) {
                throw in.damage("the trees are out of order, or two have one name");
            }
            catalogue.set(id, new TreeState(id, name, Root.decode(in, data)));
        }
        catalogue.nextId = nextId;
        catalogue.detached = Edit.decodeDetached(in, data);
        return catalogue;
    }
}
