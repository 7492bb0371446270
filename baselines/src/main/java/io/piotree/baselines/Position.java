package io.piotree.baselines;

/** A slot of a page, as a scan shows it to its visitor. */
class Position implements Index.Entry {
    Page page = new Page(Cell.EMPTY);
    int slot;

    @Override
    public final byte[] key() {
        return page.key(slot);
    }

    @Override
    public final byte[] value() {
        return page.value(slot);
    }
}
