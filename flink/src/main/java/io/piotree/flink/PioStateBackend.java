package io.piotree.flink;

import io.piotree.flink.async.AsyncBackend;
import io.piotree.flink.checkpoint.Sizes;
import io.piotree.flink.checkpoint.Subtask;
import io.piotree.flink.sync.SyncBackend;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.AbstractManagedMemoryStateBackend;
import org.apache.flink.runtime.state.AsyncKeyedStateBackend;
import org.apache.flink.runtime.state.ConfigurableStateBackend;
import org.apache.flink.runtime.state.DefaultOperatorStateBackendBuilder;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.runtime.state.metrics.LatencyTrackingStateConfig;
import org.apache.flink.runtime.state.metrics.SizeTrackingStateConfig;

/**
 * The backend that {@link PioStateBackendFactory} makes, for what takes one as an object, as the State Processor API
 * does. It serves both of Flink's keyed state APIs. Operator state stays on the heap, as with any backend.
 */
public final class PioStateBackend extends AbstractManagedMemoryStateBackend implements ConfigurableStateBackend {
    private static final long serialVersionUID = 1;
    private static final AtomicInteger NEXT_DIRECTORY = new AtomicInteger();

    /** Just the options that it reads and that have been set. */
    private final Configuration settings;

    private final Sizes sizes;

    public PioStateBackend() {
        this(new Configuration(), Sizes.USUAL);
    }

    PioStateBackend(Configuration settings, Sizes sizes) {
        this.settings = settings;
        this.sizes = sizes;
    }

    /** What it has been configured with already stays. */
    @Override
    public PioStateBackend configure(ReadableConfig config, ClassLoader classLoader) {
        PioStateBackend configured = new PioStateBackend(new Configuration(settings), sizes);
        configured.takeIfUnset(PioOptions.LOCAL_DIRECTORIES, config);
        configured.takeIfUnset(PioOptions.SPARE_MEMORY, config);
        configured.takeIfUnset(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, config);
        configured.latencyTrackingConfigBuilder = latencyTrackingConfigBuilder.configure(config);
        configured.sizeTrackingConfigBuilder = sizeTrackingConfigBuilder.configure(config);
        return configured;
    }

    @Override
    public <K> AbstractKeyedStateBackend<K> createKeyedStateBackend(KeyedStateBackendParameters<K> parameters)
            throws IOException {
        LatencyTrackingStateConfig latency = latencyTrackingConfigBuilder
                .setMetricGroup(parameters.getMetricGroup())
                .build();
        SizeTrackingStateConfig size = sizeTrackingConfigBuilder
                .setMetricGroup(parameters.getMetricGroup())
                .build();
        return new SyncBackend<>(open(parameters), parameters, latency, size);
    }

    @Override
    public <K> AsyncKeyedStateBackend<K> createAsyncKeyedStateBackend(KeyedStateBackendParameters<K> parameters)
            throws IOException {
        return new AsyncBackend<>(open(parameters), parameters);
    }

    @Override
    public OperatorStateBackend createOperatorStateBackend(OperatorStateBackendParameters parameters)
            throws IOException {
        Environment task = parameters.getEnv();
        return new DefaultOperatorStateBackendBuilder(
                        task.getUserCodeClassLoader().asClassLoader(),
                        task.getExecutionConfig(),
                        true,
                        parameters.getStateHandles(),
                        parameters.getCancelStreamRegistry())
                .build();
    }

    @Override
    public boolean supportsAsyncKeyedStateBackend() {
        return true;
    }

    @Override
    public boolean supportsNoClaimRestoreMode() {
        return true;
    }

    @Override
    public boolean supportsSavepointFormat(SavepointFormatType format) {
        return true;
    }

    @Override
    public String toString() {
        return "PioStateBackend" + settings;
    }

    private <K> Subtask<K> open(KeyedStateBackendParameters<K> parameters) throws IOException {
        List<String> directories =
                settings.getOptional(PioOptions.LOCAL_DIRECTORIES).orElse(List.of());
        Path parent = directories.isEmpty()
                ? parameters
                        .getEnv()
                        .getTaskManagerInfo()
                        .getTmpWorkingDirectory()
                        .toPath()
                : Path.of(directories.get(Math.floorMod(NEXT_DIRECTORY.getAndIncrement(), directories.size())));
        boolean isUnderYarn = System.getenv("CONTAINER_ID") != null && System.getenv("NM_HOST") != null;
        return Subtask.open(
                parameters,
                new Subtask.Settings(
                        parent.resolve("piotree-" + parameters.getJobID() + "-" + UUID.randomUUID()),
                        settings.getOptional(PioOptions.SPARE_MEMORY).orElse(!isUnderYarn),
                        settings.getOptional(CheckpointingOptions.INCREMENTAL_CHECKPOINTS)
                                .orElse(true),
                        sizes));
    }

    private <T> void takeIfUnset(ConfigOption<T> option, ReadableConfig config) {
        if (!settings.contains(option)) {
            config.getOptional(option).ifPresent(value -> settings.set(option, value));
        }
    }
}
