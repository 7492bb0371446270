package io.piotree.tool;

import java.io.IOException;

/** Takes a store's contents: each tree in turn, followed by its entries in ascending order. */
interface Destination {
    void tree(String name) throws IOException;

    void entry(byte[] key, byte[] value) throws IOException;
}
