package io.piotree.trace.model;

import java.io.IOException;

/** Takes a trace: each index before its first use, and the operations in order. */
public interface TraceSink {
    void declare(IndexDefinition index) throws IOException;

    void add(Operation operation) throws IOException;

    static TraceSink both(TraceSink first, TraceSink second) {
        return new TraceSink() {
            @Override
            public void declare(IndexDefinition index) throws IOException {
                first.declare(index);
                second.declare(index);
            }

            @Override
            public void add(Operation operation) throws IOException {
                first.add(operation);
                second.add(operation);
            }
        };
    }
}
