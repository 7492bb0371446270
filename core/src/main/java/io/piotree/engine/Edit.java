package io.piotree.engine;

import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Encoder;
import io.piotree.recovery.Operation;
import io.piotree.storage.DataFile;
import io.piotree.tree.Root;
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
 */
record Edit(Map<Integer, Optional<Root>> roots, Set<Integer> dropped, int reclaimed, List<Root> detached) {
    static Edit ofRoots(Map<Integer, Optional<Root>> roots) {
        return new Edit(roots, Set.of(), 0, List.of());
    }

    static Edit ofRoot(int tree, @Nullable Root root) {
        return ofRoots(Map.of(tree, Optional.ofNullable(root)));
    }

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
        return new Edit(roots, dropped, in.number(before.detached().size()), decodeDetached(in, data));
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
