package io.piotree.flink.benchmark;

import io.piotree.flink.Clusters;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** One backend's part in the benchmark. A JVM runs one at a time. */
record Trial(Path directory, Backend backend, boolean direct, int managedMiB, int entries, int seconds) {
    private static final int CHECKPOINTS = 10;

    /** Records a second, with a checkpoint every ten seconds, after the load and as long again to warm up. */
    double rate(Work work, boolean async) throws Exception {
        Feed feed = Feed.start(work, entries);
        Clusters cluster = cluster();
        try {
            JobID job = cluster.start(job(
                    work,
                    async,
                    1,
                    new Configuration().set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofSeconds(10))));
            feed.send(entries, () -> cluster.isRunning(job));
            feed.allowed.set(Long.MAX_VALUE);
            Thread.sleep(seconds * 1000L);
            long before = feed.done.sum();
            long start = System.nanoTime();
            Thread.sleep(seconds * 1000L);
            double rate = (feed.done.sum() - before) * 1e9 / (System.nanoTime() - start);
            if (!cluster.isRunning(job)) {
                throw new IllegalStateException("the job has ended");
            }
            cluster.cancel(job);
            return rate;
        } finally {
            close(cluster);
        }
    }

    /**
     * The mean seconds and MiB of a checkpoint after 1% of the entries have been written, and the MiB of all that the
     * last needs; then the seconds from submitting the job until it runs, with two subtasks for one, and one for two.
     */
    List<Double> checkpoints() throws Exception {
        Feed feed = Feed.start(Work.COUNTS, entries);
        Clusters cluster = cluster();
        try {
            JobID job = cluster.start(job(Work.COUNTS, false, 1, new Configuration()));
            feed.send(entries, () -> cluster.isRunning(job));
            // Neither this nor the next is counted, since they may have the load to catch up with.
            cluster.cluster().triggerCheckpoint(job).get();
            String latest = cluster.cluster().triggerCheckpoint(job).get();
            for (int i = 0; i < CHECKPOINTS; i++) {
                feed.send(entries / 100, () -> cluster.isRunning(job));
                latest = cluster.cluster().triggerCheckpoint(job).get();
            }
            List<AbstractCheckpointStats> some = cluster.checkpoints(job).subList(0, CHECKPOINTS);
            List<Double> figures = new ArrayList<>(List.of(
                    some.stream()
                                    .mapToLong(AbstractCheckpointStats::getEndToEndDuration)
                                    .average()
                                    .orElseThrow()
                            / 1000,
                    some.stream()
                                    .mapToLong(AbstractCheckpointStats::getCheckpointedSize)
                                    .average()
                                    .orElseThrow()
                            / (1 << 20),
                    some.get(0).getStateSize() / (double) (1 << 20)));
            cluster.cancel(job);
            for (int parallelism : new int[] {2, 1}) {
                long start = System.nanoTime();
                JobID rescaled = cluster.start(job(
                        Work.COUNTS,
                        false,
                        parallelism,
                        new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, latest)));
                figures.add((System.nanoTime() - start) / 1e9);
                feed.send(entries / 100, () -> cluster.isRunning(rescaled));
                latest = cluster.cluster().triggerCheckpoint(rescaled).get();
                cluster.cancel(rescaled);
            }
            return figures;
        } finally {
            close(cluster);
        }
    }

    /** A peer can still be making files when the cluster deletes its directory, which spoils no figure. */
    private void close(Clusters cluster) {
        try {
            cluster.close();
        } catch (CompletionException e) {
            if (backend == Backend.PIOTREE || !(e.getCause() instanceof DirectoryNotEmptyException)) {
                throw e;
            }
        }
    }

    /** It has a second slot only for a rescale, and each has the managed memory. */
    private Clusters cluster() throws Exception {
        return new Clusters(
                directory,
                2,
                backend.settings(direct)
                        .set(TaskManagerOptions.MANAGED_MEMORY_SIZE, MemorySize.ofMebiBytes(2L * managedMiB)));
    }

    @SuppressWarnings("deprecation")
    private StreamExecutionEnvironment job(Work work, boolean async, int parallelism, Configuration settings) {
        settings.addAll(backend.settings(direct));
        settings.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
        if (!settings.contains(CheckpointingOptions.CHECKPOINTING_INTERVAL)) {
            settings.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofDays(1000))
                    .set(CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS, Duration.ZERO);
        }
        settings.set(
                CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
        StreamExecutionEnvironment job = new StreamExecutionEnvironment(settings);
        work.on(job.addSource(new Feed.Source()).uid("feed").keyBy(event -> event.key), async)
                .uid("work")
                .setParallelism(parallelism)
                .sinkTo(new DiscardingSink<>())
                .setParallelism(parallelism);
        return job;
    }
}
