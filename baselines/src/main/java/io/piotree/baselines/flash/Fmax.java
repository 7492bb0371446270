package io.piotree.baselines.flash;

import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** FMAX: each logical block's overwrites are appended to a replacement block of its own. */
final class Fmax extends BlockMapped {
    private final int maxReplacements;

    /** By logical block, oldest first. */
    private final Map<Integer, LogBlock> replacements = new LinkedHashMap<>();

    Fmax(Blocks blocks, int logBlocks) {
        super(blocks);
        maxReplacements = logBlocks;
    }

    @Override
    void overwrite(int id, byte[] node) {
        int logical = logicalBlock(id);
        if (!replacements.containsKey(logical) && replacements.size() == maxReplacements) {
            fold(fullest());
        }
        LogBlock replacement = replacements.computeIfAbsent(logical, unused -> new LogBlock(blocks.take()));
        place(id, replacement.claim(id), node);
        if (replacement.used() == blocks.slots) {
            fold(logical);
        }
    }

    /** The best victim: it is the nearest to needing a merge anyway. */
    private int fullest() {
        return Collections.max(
                        replacements.entrySet(),
                        Comparator.comparingInt(entry -> entry.getValue().used()))
                .getKey();
    }

    private void fold(int logical) {
        merge(logical, blocks.take());
        blocks.release(Objects.requireNonNull(replacements.remove(logical)).block());
    }
}
