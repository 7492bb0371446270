package io.piotree.engine.version;

import io.piotree.entry.Fold;
import io.piotree.entry.Tag;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Encoder;
import io.piotree.recovery.Operation;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A tree's options, which are stored with it.
 *
 * @param timeToLive in milliseconds, or 0 for none
 * @param origin the tree that they were set for. They follow its entries to a new name.
 * @param own the caller's merger, once this open has been given it. All versions share it.
 * @param clogged the keys that a flush has found {@linkplain History#isClogged clogged}, and that may still be.
 *     Likewise.
 */
public record TreeRules(
        long timeToLive, Merging merging, int origin, AtomicReference<@Nullable Fold> own, Set<ByteBuffer> clogged) {
    public TreeRules(long timeToLive, Merging merging, int origin, AtomicReference<@Nullable Fold> own) {
        this(timeToLive, merging, origin, own, ConcurrentHashMap.newKeySet());
    }

    public static final TreeRules NONE = new TreeRules(0, Merging.NONE, 0, new AtomicReference<>());

    /** Null if it has none, or has not been given it. */
    public @Nullable Fold fold() {
        return merging.isBuiltIn() ? merging : own.get();
    }

    public boolean isNone() {
        return timeToLive == 0 && merging == Merging.NONE;
    }

    @SuppressWarnings("EnumOrdinal")
    static void encode(Map<Integer, TreeRules> byTree, Encoder out) {
        out.number(byTree.size());
        byTree.forEach((tree, rules) -> out.number(tree)
                .number(rules.timeToLive)
                .number(rules.merging.ordinal())
                .number(rules.origin));
    }

    /** Format 1 ends its records before this. */
    static Map<Integer, TreeRules> decode(Decoder in) throws DamagedFileException {
        List<Merging> kinds = List.of(Merging.values());
        Map<Integer, TreeRules> byTree = new HashMap<>();
        for (int left = in.hasMore() ? in.count() : 0; left > 0; left--) {
            byTree.put(
                    in.number(Operation.MAX_TREE),
                    new TreeRules(
                            Math.min(in.number(), Tag.NEVER),
                            kinds.get(in.number(kinds.size() - 1)),
                            in.number(Operation.MAX_TREE),
                            new AtomicReference<>()));
        }
        return byTree;
    }
}
