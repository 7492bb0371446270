package io.piotree.kafka.state;

import org.jspecify.annotations.Nullable;

/** Takes writes. A null value deletes. */
public interface Sink {
    void put(byte[] key, byte @Nullable [] value);
}
