package io.piotree.engine.write;

import io.piotree.engine.commit.Commits;
import io.piotree.engine.read.ReadPath;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.Merging;
import io.piotree.engine.version.TreeState;
import io.piotree.entry.Operands;
import io.piotree.entry.Tag;
import io.piotree.recovery.Operation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Set;

/**
 * Makes a caller's puts and merges by the rules of their trees. A time to live is in milliseconds: {@link
 * #OF_THE_TREE}, or {@link Tag#NEVER} for none. No array is copied that need not be.
 */
public record Operations(Commits commits, ReadPath reads) {
    public static final long OF_THE_TREE = 0;

    public Operation put(int tree, byte[] key, byte[] value, long timeToLive) {
        long life = lifeOf(commits.current().tree(tree), timeToLive);
        return Tag.put(
                tree,
                key,
                value,
                life == 0 ? Tag.NEVER : Tag.expiry(commits.time().now(), life));
    }

    /** Whether such a put would expire. A tree that has been dropped is refused only when it is written. */
    public boolean expires(int tree, long timeToLive) {
        Catalogue catalogue = commits.current().catalogue();
        return catalogue.has(tree) && lifeOf(catalogue.tree(tree), timeToLive) != 0;
    }

    public Operation merge(int tree, byte[] key, byte[] operand, long timeToLive) throws IOException {
        TreeState state = commits.current().tree(tree);
        Merging merging = state.rules().merging();
        if (merging == Merging.NONE) {
            throw new IllegalStateException(
                    "the tree \"" + state.name() + "\" has no merger: give it one with TreeOptions.withMerger");
        }
        merging.check(operand);
        Set<ByteBuffer> clogged = state.rules().clogged();
        if (!clogged.isEmpty() && clogged.contains(ByteBuffer.wrap(key))) {
            // This throws, unless the key has been put right.
            reads.get(null, tree, key);
            clogged.remove(ByteBuffer.wrap(key));
        }
        return Operands.merge(tree, key, operand, Operands.UNTIMED, lifeOf(state, timeToLive));
    }

    /** 0 for none. */
    private static long lifeOf(TreeState tree, long timeToLive) {
        return timeToLive == OF_THE_TREE ? tree.rules().timeToLive() : timeToLive == Tag.NEVER ? 0 : timeToLive;
    }
}
