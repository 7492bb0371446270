package org.apache.flink.runtime.state.ttl;

import io.piotree.flink.PioStateBackend;
import java.util.concurrent.RunnableFuture;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStorage;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.memory.MemCheckpointStreamFactory;
import org.apache.flink.runtime.state.storage.JobManagerCheckpointStorage;
import org.apache.flink.streaming.api.operators.StreamOperatorStateHandler;

/**
 * Flink's own tests of a time to live. What they restore is a canonical savepoint, since those must leave out what has
 * expired.
 */
class FlinksTtlTest extends TtlStateTestBase {
    @Override
    protected StateBackendTestContext createStateBackendTestContext(TtlTimeProvider clock) {
        return new StateBackendTestContext(clock) {
            @Override
            protected StateBackend createStateBackend() {
                return new PioStateBackend();
            }

            @Override
            protected CheckpointStorage createCheckpointStorage() {
                return new JobManagerCheckpointStorage();
            }

            @Override
            RunnableFuture<SnapshotResult<KeyedStateHandle>> triggerSnapshot() throws Exception {
                RunnableFuture<SnapshotResult<KeyedStateHandle>> savepoint =
                        StreamOperatorStateHandler.prepareCanonicalSavepoint(
                                        getKeyedStateBackend(), new CloseableRegistry())
                                .snapshot(
                                        1,
                                        1,
                                        new MemCheckpointStreamFactory(1 << 20),
                                        CheckpointOptions.forCheckpointWithDefaultLocation());
                savepoint.run();
                return savepoint;
            }
        };
    }
}
