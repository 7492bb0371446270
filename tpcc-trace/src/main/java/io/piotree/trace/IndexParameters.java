package io.piotree.trace;

import io.piotree.StoreOptions;
import io.piotree.baselines.IndexOptions;
import io.piotree.trace.support.BadInputException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code replay} that belong to one kind of index or another. Each index ignores the others'. */
final class IndexParameters {
    @Option(
            names = "--opq",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description = "For pio, the OPQ's size. Default: it follows the load.")
    private @Nullable Long opq;

    @Option(
            names = "--leaf",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description = "For pio, the most that a leaf grows to. Default: 64K.")
    private @Nullable Long leaf;

    @Option(
            names = "--node-size",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description = "For the others, the size of a node, page or sector. Default: 4K.")
    private @Nullable Long nodeSize;

    @Option(names = "--k", paramLabel = "N", description = "For fdtree, the ratio of its levels' sizes. Default: 32.")
    private @Nullable Integer k;

    @Option(
            names = "--head-pages",
            paramLabel = "N",
            description = "For fdtree, the most pages in its heads. Default: three quarters of the memory.")
    private @Nullable Integer headPages;

    @Option(names = "--deamortized", description = "For fdtree, spread each merge over the writes that follow.")
    private boolean deamortized;

    @Option(names = "--c", paramLabel = "N", description = "For bftl, the most sectors of one node. Default: 3.")
    private @Nullable Integer c;

    IndexOptions over(IndexOptions defaults) {
        try {
            StoreOptions pio = opq == null ? defaults.pio() : defaults.pio().withOpqSize(opq);
            return defaults.withPio(leaf == null ? pio : pio.withLeafSize(asInt("the leaf size", leaf)))
                    .withNodeSize(nodeSize == null ? defaults.nodeSize() : asInt("the node size", nodeSize))
                    .withK(k == null ? defaults.k() : k)
                    .withHeadPages(headPages == null ? defaults.headPages() : headPages)
                    .withDeamortized(deamortized)
                    .withC(c == null ? defaults.c() : c);
        } catch (IllegalArgumentException e) {
            throw new BadInputException(String.valueOf(e.getMessage()));
        }
    }

    private static int asInt(String what, long bytes) {
        if (bytes > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(what + " cannot be as large as " + bytes + " bytes");
        }
        return (int) bytes;
    }
}
