package io.piotree.flink;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A MiniCluster of one task manager, on the loopback address. */
public final class Clusters implements AutoCloseable {
    private final MiniCluster cluster;

    public Clusters(Path directory, int slots, Configuration settings) throws Exception {
        Configuration all = onLoopback(directory);
        all.addAll(settings);
        cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(all)
                .setNumTaskManagers(1)
                .setNumSlotsPerTaskManager(slots)
                .build());
        cluster.start();
    }

    /** For a cluster whose files are all in this directory. */
    public static Configuration onLoopback(Path directory) throws IOException {
        return new Configuration()
                .set(
                        CoreOptions.TMP_DIRS,
                        Files.createDirectories(directory.resolve("tmp")).toString())
                .set(RestOptions.ADDRESS, "localhost")
                .set(RestOptions.BIND_ADDRESS, "localhost")
                .set(RestOptions.BIND_PORT, "0")
                .set(JobManagerOptions.ADDRESS, "localhost")
                .set(JobManagerOptions.BIND_HOST, "localhost")
                .set(TaskManagerOptions.HOST, "localhost")
                .set(TaskManagerOptions.BIND_HOST, "localhost")
                .set(
                        CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                        directory.resolve("checkpoints").toUri().toString());
    }

    public MiniCluster cluster() {
        return cluster;
    }

    /** Submits what the environment has been given, and waits until all its tasks run. */
    public JobID start(StreamExecutionEnvironment job) throws Exception {
        JobID id = cluster.submitJob(job.getStreamGraph().getJobGraph()).get().getJobID();
        while (!isRunning(id) || !allTasksRun(id)) {
            Thread.sleep(10);
        }
        return id;
    }

    /** It throws if the job has failed. */
    public boolean isRunning(JobID id) {
        JobStatus status = cluster.getJobStatus(id).join();
        if (status == JobStatus.FAILED) {
            throw new IllegalStateException(
                    "the job has failed",
                    cluster.requestJobResult(id).join().getSerializedThrowable().orElseThrow());
        }
        return status != JobStatus.INITIALIZING && !status.isTerminalState();
    }

    public void cancel(JobID id) {
        cluster.cancelJob(id).join();
        cluster.requestJobResult(id).join();
    }

    /** The complete ones that Flink remembers, newest first. */
    public List<AbstractCheckpointStats> checkpoints(JobID id) {
        return cluster.getExecutionGraph(id).join().getCheckpointStatsSnapshot().getHistory().getCheckpoints().stream()
                .filter(each -> each.getStatus().isCompleted())
                .sorted(Comparator.comparingLong(AbstractCheckpointStats::getCheckpointId)
                        .reversed())
                .toList();
    }

    private boolean allTasksRun(JobID id) {
        return StreamSupport.stream(
                        cluster.getExecutionGraph(id)
                                .join()
                                .getAllExecutionVertices()
                                .spliterator(),
                        false)
                .allMatch(task -> task.getExecutionState() == ExecutionState.RUNNING);
    }

    @Override
    public void close() {
        cluster.closeAsync().join();
    }
}
