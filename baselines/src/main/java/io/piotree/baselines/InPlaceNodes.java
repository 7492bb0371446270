package io.piotree.baselines;

/** Node n is page n of the file, and is overwritten there. Safe across threads. */
final class InPlaceNodes implements NodeStore {
    private final PageFile file;
    private final Numbers numbers = new Numbers();

    InPlaceNodes(PageFile file) {
        this.file = file;
    }

    @Override
    public int allocate() {
        return numbers.take();
    }

    @Override
    public void free(int node) {
        numbers.release(node);
    }

    @Override
    public Page read(int node) {
        return file.read(node);
    }

    @Override
    public void write(int node, Page page) {
        file.write(node, page);
    }

    @Override
    public int place(int node) {
        return node;
    }

    @Override
    public boolean record(int node, Cell change) {
        return false;
    }
}
