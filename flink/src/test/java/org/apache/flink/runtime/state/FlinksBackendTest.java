package org.apache.flink.runtime.state;

import io.piotree.flink.PioStateBackend;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.state.storage.FileSystemCheckpointStorage;
import org.apache.flink.runtime.state.storage.JobManagerCheckpointStorage;
import org.apache.flink.testutils.junit.extensions.parameterized.Parameter;
import org.apache.flink.testutils.junit.extensions.parameterized.ParameterizedTestExtension;
import org.apache.flink.testutils.junit.extensions.parameterized.Parameters;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Flink's own tests of the synchronous API. They are in its package, since their methods are not public. */
@ExtendWith(ParameterizedTestExtension.class)
class FlinksBackendTest extends StateBackendTestBase<PioStateBackend> {
    @Parameter
    boolean incremental;

    @TempDir
    Path checkpoints;

    @Parameters(name = "incremental: {0}")
    static List<Boolean> modes() {
        return List.of(true, false);
    }

    @Override
    protected ConfigurableStateBackend getStateBackend() {
        return new PioStateBackend()
                .configure(
                        new Configuration().set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, incremental),
                        getClass().getClassLoader());
    }

    @Override
    protected CheckpointStorage getCheckpointStorage() {
        return incremental
                ? new FileSystemCheckpointStorage(checkpoints.toUri(), 0)
                : new JobManagerCheckpointStorage();
    }

    @Override
    protected boolean isSerializerPresenceRequiredOnRestore() {
        return false;
    }

    @Override
    protected boolean supportsAsynchronousSnapshots() {
        return true;
    }

    @Override
    protected boolean isSafeToReuseKVState() {
        return true;
    }
}
