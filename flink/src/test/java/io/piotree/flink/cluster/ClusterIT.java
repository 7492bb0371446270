package io.piotree.flink.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.JobMessageParameters;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatistics;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatisticsHeaders;
import org.apache.flink.runtime.rest.messages.job.metrics.JobVertexMetricsHeaders;
import org.apache.flink.runtime.rest.messages.job.metrics.JobVertexMetricsMessageParameters;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A job on a real cluster, with the settings of docs/flink.md, through a killed task manager and two rescales. */
@Timeout(600)
class ClusterIT {
    @TempDir
    Path directory;

    private ProcessCluster cluster;

    @Test
    void theResultsAreExact() throws Exception {
        Path results = Files.createDirectory(directory.resolve("results"));
        Map<String, String> settings = new HashMap<>(documentedSettings());
        settings.remove("execution.checkpointing.dir");
        settings.putAll(Map.of(
                "taskmanager.numberOfTaskSlots",
                "2",
                "heartbeat.interval",
                "500 ms",
                "web.checkpoints.history",
                "1",
                "rest.cache.checkpoint-statistics.timeout",
                "0",
                "web.refresh-interval",
                "100 ms",
                "metrics.fetcher.update-interval",
                "100 ms"));
        try (ProcessCluster started = new ProcessCluster(directory, settings)) {
            cluster = started;
            try {
                run(results);
            } catch (Exception | AssertionError e) {
                throw new AssertionError(started.output(), e);
            }
        }
        long count = Long.parseLong(Files.readString(results.resolve("count")).trim());
        assertThat(count).isGreaterThan(3L * TallyJob.KEYS);
        Set<String> expected = new HashSet<>();
        for (int key = 0; key < TallyJob.KEYS; key++) {
            LongSummaryStatistics numbers = LongStream.iterate(
                            key, number -> number < count, number -> number + TallyJob.KEYS)
                    .summaryStatistics();
            expected.add(key + " " + numbers.getCount() + " " + numbers.getSum());
        }
        assertThat(Set.copyOf(Files.readAllLines(results.resolve("sync")))).isEqualTo(expected);
        assertThat(Set.copyOf(Files.readAllLines(results.resolve("async")))).isEqualTo(expected);
    }

    private void run(Path results) throws Exception {
        Process first = cluster.startTaskManager();
        cluster.startTaskManager();
        JobID job = submit(results, 3, null);
        awaitCheckpoints(job, 0);

        first.destroyForcibly().waitFor();
        cluster.startTaskManager();
        awaitCheckpoints(job, 1);

        job = submit(
                results,
                4,
                cluster.client
                        .stopWithSavepoint(
                                job, false, directory.resolve("savepoints").toString(), SavepointFormatType.NATIVE)
                        .get());
        awaitCheckpoints(job, 1);
        assertThat(metricNames(job)).anyMatch(name -> name.endsWith(".piotree.puts"));

        cluster.client.cancel(job).get();
        cluster.client.requestJobResult(job).get();
        job = submit(
                results,
                2,
                checkpoints(job)
                        .getLatestCheckpoints()
                        .getCompletedCheckpointStatistics()
                        .getExternalPath());
        awaitCheckpoints(job, 1);

        Files.createFile(results.resolve("end"));
        cluster.client
                .requestJobResult(job)
                .get()
                .toJobExecutionResult(getClass().getClassLoader());
    }

    private JobID submit(Path results, int parallelism, String from) throws Exception {
        Configuration settings = new Configuration()
                .set(CoreOptions.DEFAULT_PARALLELISM, parallelism)
                .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(300))
                .set(
                        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
        if (from != null) {
            settings.set(StateRecoveryOptions.SAVEPOINT_PATH, from);
        }
        // As the command line does, which reads the cluster's file.
        settings.setString("state.backend.type", documentedSettings().get("state.backend.type"));
        StreamExecutionEnvironment job = new StreamExecutionEnvironment(settings);
        TallyJob.build(job, results);
        JobGraph graph = job.getStreamGraph().getJobGraph();
        graph.addJar(new org.apache.flink.core.fs.Path(jobJar().toUri()));
        return cluster.client.submitJob(graph).get();
    }

    /** Until the job has been restored so often, and has then completed enough for some to be incremental. */
    private void awaitCheckpoints(JobID job, int restores) throws Exception {
        while (cluster.client.getJobStatus(job).get() == JobStatus.INITIALIZING
                || checkpoints(job).getCounts().getNumberRestoredCheckpoints() < restores) {
            Thread.sleep(100);
        }
        long before = checkpoints(job).getCounts().getNumberCompletedCheckpoints();
        while (checkpoints(job).getCounts().getNumberCompletedCheckpoints() < before + 5) {
            assertThat(cluster.client.getJobStatus(job).get().isTerminalState()).isFalse();
            Thread.sleep(100);
        }
    }

    private CheckpointingStatistics checkpoints(JobID job) throws Exception {
        JobMessageParameters parameters = new JobMessageParameters();
        parameters.jobPathParameter.resolve(job);
        return cluster.client
                .sendRequest(CheckpointingStatisticsHeaders.getInstance(), parameters, EmptyRequestBody.getInstance())
                .get();
    }

    /** Flink fetches them only once it has been asked. */
    private List<String> metricNames(JobID job) throws Exception {
        JobVertexMetricsMessageParameters parameters =
                JobVertexMetricsHeaders.getInstance().getUnresolvedMessageParameters();
        parameters.jobPathParameter.resolve(job);
        parameters.jobVertexIdPathParameter.resolve(
                List.copyOf(cluster.client.getJobDetails(job).get().getJobVertexInfos())
                        .get(1)
                        .getJobVertexID());
        List<String> names = List.of();
        while (names.isEmpty()) {
            Thread.sleep(100);
            names = cluster
                    .client
                    .sendRequest(JobVertexMetricsHeaders.getInstance(), parameters, EmptyRequestBody.getInstance())
                    .get()
                    .getMetrics()
                    .stream()
                    .map(each -> each.getId())
                    .toList();
        }
        return names;
    }

    private static Map<String, String> documentedSettings() throws IOException {
        String page = Files.readString(Path.of("../docs/flink.md"));
        int start = page.indexOf("```yaml\n") + "```yaml\n".length();
        return page.substring(start, page.indexOf("```", start))
                .lines()
                .map(line -> line.trim().split(": ", 2))
                .filter(parts -> parts.length == 2)
                .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1]));
    }

    private Path jobJar() throws IOException {
        Path jar = directory.resolve("job.jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            for (Class<?> type : TallyJob.class.getNestMembers()) {
                String name = type.getName().replace('.', '/') + ".class";
                out.putNextEntry(new JarEntry(name));
                try (InputStream in = type.getResourceAsStream("/" + name)) {
                    in.transferTo(out);
                }
            }
        }
        return jar;
    }
}
