package org.apache.flink.runtime.state;

import io.piotree.flink.PioStateBackend;
import java.util.List;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.state.storage.JobManagerCheckpointStorage;
import org.apache.flink.runtime.state.v2.StateBackendTestV2Base;
import org.apache.flink.testutils.junit.extensions.parameterized.Parameter;
import org.apache.flink.testutils.junit.extensions.parameterized.ParameterizedTestExtension;
import org.apache.flink.testutils.junit.extensions.parameterized.Parameters;
import org.junit.jupiter.api.extension.ExtendWith;

/** Flink's own tests of the asynchronous API. */
@ExtendWith(ParameterizedTestExtension.class)
class FlinksAsyncBackendTest extends StateBackendTestV2Base<PioStateBackend> {
    @Parameter
    CheckpointStorage storage;

    @Parameters
    static List<CheckpointStorage> storages() {
        return List.of(new JobManagerCheckpointStorage());
    }

    @Override
    protected ConfigurableStateBackend getStateBackend() {
        return new PioStateBackend();
    }

    @Override
    protected CheckpointStorage getCheckpointStorage() {
        return storage;
    }

    @Override
    protected void restoreJob() {
        jobID = new JobID();
    }
}
