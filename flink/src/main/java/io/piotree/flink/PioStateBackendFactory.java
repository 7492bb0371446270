package io.piotree.flink;

import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.state.StateBackendFactory;

/** Keeps a job's keyed state in piotree. Set {@code state.backend.type} to the name of this class. */
public final class PioStateBackendFactory implements StateBackendFactory<PioStateBackend> {
    public PioStateBackendFactory() {}

    @Override
    public PioStateBackend createFromConfig(ReadableConfig config, ClassLoader classLoader) {
        return new PioStateBackend().configure(config, classLoader);
    }
}
