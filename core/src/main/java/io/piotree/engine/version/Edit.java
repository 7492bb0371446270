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
import org.jspecify.annotations.Nullable;

/**
 * What one flush does to the {@link Catalogue}.
 *
 * @param reclaimed how many of the last detached subtrees it takes off the list
 * @param detached the subtrees that it then adds
 * @param losses all the losses of each tree whose losses change
 * @param made the name of the new tree, if there is one, by its id
 */
public record Edit(
        Map<Integer, Optional<Root>> roots,
        Set<Integer> dropped,
        int reclaimed,
        List<Root> detached,
        Map<Integer, List<Loss>> losses,
        Map<Integer, String> made) {
    /** One that makes no tree. */
    public Edit(
            Map<Integer, Optional<Root>> roots,
            Set<Integer> dropped,
            int reclaimed,
            List<Root> detached,
            Map<Integer, List<Loss>> losses) {
        this(roots, dropped, reclaimed, detached, losses, Map.of());
    }

    public static Edit ofNewTree(int id, String name) {
        return ofRoots(Map.of()).with(Map.of(), Map.of(id, name));
    }

    public static Edit ofRoots(Map<Integer, Optional<Root>> roots) {
        return new Edit(roots, Set.of(), 0, List.of(), Map.of());
    }

    public static Edit ofDetached(int reclaimed, List<Root> detached) {
        return new Edit(Map.of(), Set.of(), reclaimed, detached, Map.of());
    }

    static Edit ofLosses(Map<Integer, List<Loss>> losses) {
        return ofRoots(Map.of()).with(losses, Map.of());
    }

    Edit with(Map<Integer, List<Loss>> changedLosses, Map<Integer, String> newTrees) {
        return new Edit(roots, dropped, reclaimed, detached, changedLosses, newTrees);
    }

    public static Edit ofRoot(int tree, @Nullable Root root) {
        return ofRoots(Map.of(tree, Optional.ofNullable(root)));
    }

    /** All but the losses and the new tree, which come at the end of a record. */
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
            roots.put(decodeTree(in, before), Optional.ofNullable(Root.decode(in, data)));
        }
        Set<Integer> dropped = new HashSet<>();
        for (int left = in.count(); left > 0; left--) {
            dropped.add(decodeTree(in, before));
        }
        return new Edit(roots, dropped, in.number(before.detached().size()), decodeDetached(in, data), Map.of());
    }

    static void encodeLosses(Map<Integer, List<Loss>> losses, Encoder out) {
        out.number(losses.size());
        losses.forEach((tree, list) -> Loss.encode(list, out.number(tree)));
    }

    /** Format 1 ends its records before this. */
    static Map<Integer, List<Loss>> decodeLosses(Decoder in, Catalogue catalogue) throws DamagedFileException {
        Map<Integer, List<Loss>> losses = new HashMap<>();
        for (int left = in.hasMore() ? in.count() : 0; left > 0; left--) {
            losses.put(decodeTree(in, catalogue), Loss.decode(in));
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

    private static int decodeTree(Decoder in, Catalogue catalogue) throws DamagedFileException {
        int id = in.number(Operation.MAX_TREE);
        if (!catalogue.has(id)) {
            throw in.damage("a flush changes tree " + id + ", which does not exist");
        }
        return id;
    }
}
