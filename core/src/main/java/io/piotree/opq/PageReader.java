package io.piotree.opq;

import java.io.IOException;
import java.util.function.Function;

/** Reads one page while it is being changed and moved. A page that has been swapped out is read from the disk once. */
final class PageReader {
    private final Page page;
    private PageView view;

    PageReader(Page page) throws IOException {
        this.page = page;
        this.view = page.view();
    }

    /** Applies a function until it has seen bytes that held still. Its effects must be harmless the other times. */
    <T> T read(Function<PageView, T> function) throws IOException {
        for (; ; view = page.view()) {
            try {
                T result = function.apply(view);
                if (page.isStill(view.stamp())) {
                    return result;
                }
            } catch (RuntimeException e) {
                // Bytes that are being changed can make anything of an index or a length.
                if (page.isStill(view.stamp())) {
                    throw e;
                }
            }
        }
    }
}
