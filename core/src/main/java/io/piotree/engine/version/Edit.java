package io.piotree.engine.version;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Encoder;
import io.piotree.recovery.Operation;
import io.piotree.storage.DataFile;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.Root;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one flush does to the {@link Catalogue}.
 *
 * @param reclaimed how many of the last detached subtrees it takes off the list
 * @param detached the subtrees that it then adds
 * @param losses all the losses of each tree whose losses change
 * @param made the name of the new tree, if there is one, by its id
 * @param rules those of each tree whose rules change
 * @param feed null if it does not change
 */
public record Edit(
        Map<Integer, Optional<Root>> roots,
        Set<Integer> dropped,
        int reclaimed,
        List<Root> detached,
        Map<Integer, List<Loss>> losses,
        Map<Integer, String> made,
        Map<Integer, TreeRules> rules,
        @Nullable FeedState feed) {
    public static final Edit NONE = ofRoots(Map.of());

    /** One that changes only what the trees hold. */
    public Edit(
            Map<Integer, Optional<Root>> roots,
            Set<Integer> dropped,
            int reclaimed,
            List<Root> detached,
            Map<Integer, List<Loss>> losses) {
        this(roots, dropped, reclaimed, detached, losses, Map.of(), Map.of(), null);
    }

    public static Edit ofNewTree(int id, String name) {
        return NONE.with(Map.of(), Map.of(id, name), Map.of(), null);
    }

    public static Edit ofRules(int tree, TreeRules rules) {
        return NONE.with(Map.of(), Map.of(), Map.of(tree, rules), null);
    }

    public static Edit ofFeed(FeedState feed) {
        return NONE.with(Map.of(), Map.of(), Map.of(), feed);
    }

    /** Both as one. The other reclaims nothing, and has the last word. */
    public Edit and(Edit other) {
        return new Edit(
                both(roots, other.roots),
                Stream.concat(dropped.stream(), other.dropped.stream()).collect(Collectors.toSet()),
                reclaimed,
                Stream.concat(detached.stream(), other.detached.stream()).toList(),
                both(losses, other.losses),
                both(made, other.made),
                both(rules, other.rules),
                other.feed == null ? feed : other.feed);
    }

    private static <V> Map<Integer, V> both(Map<Integer, V> first, Map<Integer, V> second) {
        Map<Integer, V> both = new TreeMap<>(first);
        both.putAll(second);
        return both;
    }

    public static Edit ofRoots(Map<Integer, Optional<Root>> roots) {
        return new Edit(roots, Set.of(), 0, List.of(), Map.of());
    }

    public static Edit ofDetached(int reclaimed, List<Root> detached) {
        return new Edit(Map.of(), Set.of(), reclaimed, detached, Map.of());
    }

    Edit with(
            Map<Integer, List<Loss>> changedLosses,
            Map<Integer, String> newTrees,
            Map<Integer, TreeRules> changedRules,
            @Nullable FeedState changedFeed) {
        return new Edit(roots, dropped, reclaimed, detached, changedLosses, newTrees, changedRules, changedFeed);
    }

    /** For one that has been decoded. */
    Edit checkedAgainst(Catalogue before, Decoder source) throws DamagedFileException {
        for (Set<Integer> trees : List.of(roots.keySet(), dropped, losses.keySet(), rules.keySet())) {
            for (int id : trees) {
                if (!before.has(id) && !made.containsKey(id)) {
                    throw source.damage("a flush changes tree " + id + ", which does not exist");
                }
            }
        }
        if (feed != null
                && feed.isOn()
                && !before.has(before.find(FeedState.ARCHIVE))
                && !made.containsValue(FeedState.ARCHIVE)) {
            throw source.damage("a change feed has no archive");
        }
        return this;
    }

    public static Edit ofRoot(int tree, @Nullable Root root) {
        return ofRoots(Map.of(tree, Optional.ofNullable(root)));
    }

    /** What format 1 has too. The rest comes at the end of a record. */
    void encode(Encoder out) {
        out.number(roots.size());
        roots.forEach((tree, root) -> Root.encode(root.orElse(null), out.number(tree)));
        out.number(dropped.size());
        dropped.forEach(out::number);
        encodeDetached(detached, out.number(reclaimed));
    }

    static Edit decode(Decoder in, Catalogue before, DataFile data) throws DamagedFileException {
        Map<Integer, Optional<Root>> roots = new HashMap<>();
        for (int left = in.count(); left > 0; left--) {
            roots.put(in.number(Operation.MAX_TREE), Optional.ofNullable(Root.decode(in, data)));
        }
        Set<Integer> dropped = new HashSet<>();
        for (int left = in.count(); left > 0; left--) {
            dropped.add(in.number(Operation.MAX_TREE));
        }
        return new Edit(roots, dropped, in.number(before.detached().size()), decodeDetached(in, data), Map.of());
    }

    static void encodeLosses(Map<Integer, List<Loss>> losses, Encoder out) {
        out.number(losses.size());
        losses.forEach((tree, list) -> Loss.encode(list, out.number(tree)));
    }

    /** Format 1 ends its records before this. */
    static Map<Integer, List<Loss>> decodeLosses(Decoder in) throws DamagedFileException {
        Map<Integer, List<Loss>> losses = new HashMap<>();
        for (int left = in.hasMore() ? in.count() : 0; left > 0; left--) {
            losses.put(in.number(Operation.MAX_TREE), Loss.decode(in));
        }
        return losses;
    }

    void encodeMade(Encoder out) {
        out.number(made.size());
        made.forEach((tree, name) -> out.number(tree).bytes(name.getBytes(UTF_8)));
    }

    /** Format 1 ends its records before this. */
    static Map<Integer, String> decodeMade(Decoder in, Catalogue before) throws DamagedFileException {
        if (!in.hasMore() || in.number(1) == 0) {
            return Map.of();
        }
        int id = in.number(Operation.MAX_TREE);
        String name = new String(in.bytes(), UTF_8);
        if (!before.isFree(id, name)) {
            throw in.damage("a flush makes tree " + id + ", whose id or name is taken");
        }
        return Map.of(id, name);
    }

    static void encodeDetached(List<Root> subtrees, Encoder out) {
        out.number(subtrees.size());
        for (Root subtree : subtrees) {
            Root.encode(subtree, out);
        }
    }

    static List<Root> decodeDetached(Decoder in, DataFile data) throws DamagedFileException {
        List<Root> subtrees = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            Root subtree = Root.decode(in, data);
            if (subtree == null) {
                throw in.damage("a detached subtree is empty");
            }
            subtrees.add(subtree);
        }
        return subtrees;
    }
}
