package io.piotree.flink;

import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.state.StateBackendFactory;
import org.apache.flink.runtime.util.EnvironmentInformation;

/** Keeps a job's keyed state in piotree. Set {@code state.backend.type} to the name of this class. */
public final class PioStateBackendFactory implements StateBackendFactory<PioStateBackend> {
    public PioStateBackendFactory() {}

    @Override
    public PioStateBackend createFromConfig(ReadableConfig config, ClassLoader classLoader) {
        checkRelease(EnvironmentInformation.getVersion());
        return new PioStateBackend().configure(config, classLoader);
    }

    static void checkRelease(String version) {
        if (version.startsWith("1.") || version.startsWith("2.0.")) {
            throw new IllegalConfigurationException("piotree needs Flink 2.1 or later, and this is " + version + ".");
        }
    }
}
