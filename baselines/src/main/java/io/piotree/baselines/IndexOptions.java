package io.piotree.baselines;

import io.piotree.IoBackend;
import io.piotree.StoreOptions;

/**
 * How a store runs. Each kind reads the budget, the backend and its own parameters, and ignores the others.
 *
 * @param memoryBudget for all that a store keeps in memory: at least 1 MiB
 * @param nodeSize a baseline's node, page or sector: a power of two from 512 bytes to 32 KiB
 * @param k how many times larger each level of an FD-tree is than the one above: from 2 to 1,024
 * @param headPages the most pages that the FD-trees' heads have between them, if three quarters of the budget hold so
 *     many: at least 2
 * @param deamortized whether an FD-tree spreads each merge over the writes that follow
 * @param c the most sectors that BFTL lets a node be spread over: from 1 to 16
 * @param pio the PIO B-tree's parameters. The budget and the backend override its own, and it runs in {@code DEFERRED}.
 */
public record IndexOptions(
        long memoryBudget,
        IoBackend backend,
        int nodeSize,
        int k,
        int headPages,
        boolean deamortized,
        int c,
        StoreOptions pio) {
    public IndexOptions {
        within("the memory budget", memoryBudget, 1 << 20, 1L << 40);
        within("the node size", nodeSize, 512, 32 << 10);
        within("k", k, 2, 1024);
        within("the head's pages", headPages, 2, Integer.MAX_VALUE);
        within("C", c, 1, 16);
        if (Integer.bitCount(nodeSize) != 1) {
            throw new IllegalArgumentException("the node size must be a power of two, not " + nodeSize);
        }
    }

    /** Nodes of 4 KiB, a k of 32, the largest heads, whole merges, a C of 3, and the PIO B-tree's defaults. */
    public static IndexOptions of(long memoryBudget, IoBackend backend) {
        return new IndexOptions(memoryBudget, backend, 4096, 32, Integer.MAX_VALUE, false, 3, StoreOptions.defaults());
    }

    public IndexOptions withNodeSize(int bytes) {
        return new IndexOptions(memoryBudget, backend, bytes, k, headPages, deamortized, c, pio);
    }

    public IndexOptions withK(int ratio) {
        return new IndexOptions(memoryBudget, backend, nodeSize, ratio, headPages, deamortized, c, pio);
    }

    public IndexOptions withHeadPages(int pages) {
        return new IndexOptions(memoryBudget, backend, nodeSize, k, pages, deamortized, c, pio);
    }

    public IndexOptions withDeamortized(boolean gradual) {
        return new IndexOptions(memoryBudget, backend, nodeSize, k, headPages, gradual, c, pio);
    }

    public IndexOptions withC(int sectors) {
        return new IndexOptions(memoryBudget, backend, nodeSize, k, headPages, deamortized, sectors, pio);
    }

    public IndexOptions withPio(StoreOptions options) {
        return new IndexOptions(memoryBudget, backend, nodeSize, k, headPages, deamortized, c, options);
    }

    /** The most that a key and its value take together in a baseline: 992 bytes with nodes of 4 KiB. */
    public int maxEntryBytes() {
        return nodeSize / 4 - 32;
    }

    private static void within(String what, long value, long least, long most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(what + " must be from " + least + " to " + most + ", not " + value);
        }
    }
}
