package io.piotree.baselines;

import io.piotree.baselines.bftl.Bftl;
import io.piotree.baselines.btree.BTreeForest;
import io.piotree.baselines.fdtree.FdForest;
import java.nio.file.Path;
import java.util.Locale;

/** The five index structures of the paper's experiments. */
public enum IndexKind {
    PIO("PIO B-tree", true),
    BTREE("B+-tree", false),
    BLINK("B-link tree", true),
    BFTL("BFTL", false),
    FDTREE("FD-tree", false);

    private final String title;
    private final boolean threadSafe;

    IndexKind(String title, boolean threadSafe) {
        this.title = title;
        this.threadSafe = threadSafe;
    }

    /** Its name in the papers. */
    public String title() {
        return title;
    }

    /** Whether several threads may use a store of this kind at once. */
    public boolean threadSafe() {
        return threadSafe;
    }

    /** Makes a new store, or throws {@link IllegalArgumentException} unless the directory is absent or empty. */
    public IndexStore open(Path directory, IndexOptions options) {
        refuseIfUsed(directory);
        long memory = options.memoryBudget();
        return switch (this) {
            case PIO -> new PioIndexStore(directory, options);
            case BTREE -> new BaselineStore(directory, options, file -> new BTreeForest(file, memory, false));
            case BLINK -> new BaselineStore(directory, options, file -> new BTreeForest(file, memory, true));
            case BFTL -> new BaselineStore(directory, options, file -> new Bftl(file, memory, options.c()));
            case FDTREE ->
                new BaselineStore(
                        directory,
                        options,
                        file -> new FdForest(file, memory, options.k(), options.headPages(), options.deamortized()));
        };
    }

    private static void refuseIfUsed(Path directory) {
        String[] names = directory.toFile().list();
        if (names != null && names.length > 0) {
            throw new IllegalArgumentException("a new store needs an empty directory, and " + directory + " is not");
        }
    }

    /** The name that users type. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
