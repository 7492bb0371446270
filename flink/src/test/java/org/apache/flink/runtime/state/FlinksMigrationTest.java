package org.apache.flink.runtime.state;

import io.piotree.flink.PioStateBackend;
import java.util.List;
import org.apache.flink.runtime.state.storage.JobManagerCheckpointStorage;
import org.apache.flink.testutils.junit.extensions.parameterized.Parameter;
import org.apache.flink.testutils.junit.extensions.parameterized.ParameterizedTestExtension;
import org.apache.flink.testutils.junit.extensions.parameterized.Parameters;
import org.junit.jupiter.api.extension.ExtendWith;

/** Flink's own tests of serializers that change between runs. */
@ExtendWith(ParameterizedTestExtension.class)
class FlinksMigrationTest extends StateBackendMigrationTestBase<PioStateBackend> {
    @Parameter
    CheckpointStorage storage;

    @Parameters
    static List<CheckpointStorage> storages() {
        return List.of(new JobManagerCheckpointStorage());
    }

    @Override
    protected PioStateBackend getStateBackend() {
        return new PioStateBackend();
    }

    @Override
    protected CheckpointStorage getCheckpointStorage() {
        return storage;
    }
}
