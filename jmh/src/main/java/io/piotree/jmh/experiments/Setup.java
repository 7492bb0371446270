package io.piotree.jmh.experiments;

import io.piotree.IoBackend;
import io.piotree.StoreOptions;
import io.piotree.baselines.IndexKind;
import io.piotree.baselines.IndexOptions;

/** An index with its parameters, under the name that a figure gives it. */
record Setup(String name, IndexKind kind, IndexOptions options, String parameters) {
    static Setup pio(long memory) {
        return pio(memory, StoreOptions.defaults(), "defaults");
    }

    static Setup pio(long memory, long opq) {
        return pio(memory, StoreOptions.defaults().withOpqSize(opq), "OPQ of " + kib(opq));
    }

    static Setup pio(long memory, StoreOptions store, String parameters) {
        return of(IndexKind.PIO, options(memory).withPio(store), parameters);
    }

    /** A B+-tree or a B-link tree. */
    static Setup inPlace(IndexKind kind, long memory, int nodeSize) {
        return of(kind, options(memory).withNodeSize(nodeSize), "nodes of " + kib(nodeSize));
    }

    static Setup bftl(long memory, int sectorSize, int c) {
        return of(
                IndexKind.BFTL,
                options(memory).withNodeSize(sectorSize).withC(c),
                "sectors of " + kib(sectorSize) + ", C = " + c);
    }

    static Setup fdTree(long memory, int pageSize, int k) {
        return of(
                IndexKind.FDTREE,
                options(memory).withNodeSize(pageSize).withK(k),
                "pages of " + kib(pageSize) + ", k = " + k);
    }

    /** An FD-tree with the head and the merges that its authors give it. */
    Setup asItsAuthors() {
        return new Setup(
                "FD-tree, deamortized", kind, options.withHeadPages(256).withDeamortized(true), parameters);
    }

    Setup named(String other) {
        return new Setup(other, kind, options, parameters);
    }

    private static Setup of(IndexKind kind, IndexOptions options, String parameters) {
        return new Setup(kind.title(), kind, options, parameters);
    }

    private static IndexOptions options(long memory) {
        return IndexOptions.of(memory, IoBackend.AUTO);
    }

    private static String kib(long bytes) {
        return (bytes >> 10) + " KiB";
    }
}
