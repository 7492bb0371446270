package io.piotree.baselines.flash;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Fully associative sector translation: one sequential log block, and random log blocks that all data blocks share. */
final class Fast extends BlockMapped {
    private final int maxRandom;

    /** Oldest first. */
    private final Deque<LogBlock> random = new ArrayDeque<>();

    /** Holds the first nodes of one logical block, each at its own offset. */
    private @Nullable LogBlock sequential;

    Fast(Blocks blocks, int logBlocks) {
        super(blocks);
        maxRandom = logBlocks - 1;
    }

    @Override
    void overwrite(int id, byte[] node) {
        if (offset(id) == 0) {
            closeSequential();
            sequential = new LogBlock(blocks.take());
        }
        if (sequential != null
                && (sequential.used() == 0 || id == sequential.ids().get(0) + sequential.used())) {
            place(id, sequential.claim(id), node);
            if (sequential.used() == blocks.slots) {
                closeSequential();
            }
            return;
        }
        if (random.isEmpty() || random.getLast().used() == blocks.slots) {
            if (random.size() == maxRandom) {
                reclaim(random.remove());
            }
            random.add(new LogBlock(blocks.take()));
        }
        place(id, random.getLast().claim(id), node);
    }

    /** A switch or a partial merge. A copy in it that a random log block has since overtaken stays overtaken. */
    private void closeSequential() {
        if (sequential != null) {
            merge(logicalBlock(sequential.ids().get(0)), sequential.block());
            sequential = null;
        }
    }

    /** A full merge of each logical block that has a newest copy in the victim. */
    private void reclaim(LogBlock victim) {
        for (int slot = 0; slot < victim.used(); slot++) {
            int id = victim.ids().get(slot);
            if (isNewest(id, victim.block(), slot)) {
                merge(logicalBlock(id), blocks.take());
                if (sequential != null && logicalBlock(sequential.ids().get(0)) == logicalBlock(id)) {
                    blocks.release(sequential.block());
                    sequential = null;
                }
            }
        }
        blocks.release(victim.block());
    }
}
