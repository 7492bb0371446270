package io.piotree.baselines.flash;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The operations of {@link FlashIndex}, whose arguments have been checked. */
interface Tree {
    void insert(int key, byte[] value);

    byte @Nullable [] search(int key);

    void delete(int key);

    void range(int low, int high, Map<Integer, byte[]> into);

    void cleanse();

    void evictAll();
}
