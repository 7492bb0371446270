package io.piotree.flink.checkpoint;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.runtime.state.StreamStateHandle;

/**
 * One file of a checkpoint, which holds a run.
 *
 * @param number that of the {@link Chain} whose writes it is the last to have
 * @param weight the bytes of its keys and values
 */
record Piece(String name, long number, long weight, StreamStateHandle handle) {
    InputStream open(CloseableRegistry registry) throws IOException {
        return open(handle, registry);
    }

    /** The stream is closed if the registry is. */
    static InputStream open(StreamStateHandle handle, CloseableRegistry registry) throws IOException {
        FSDataInputStream stream = handle.openInputStream();
        registry.registerCloseable(stream);
        return new FilterInputStream(stream) {
            @Override
            public void close() throws IOException {
                registry.unregisterCloseable(stream);
                stream.close();
            }
        };
    }

    @Override
    public String toString() {
        return "the checkpoint's file " + handle;
    }
}
