package io.piotree.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The same classes on each earlier release of Kafka Streams. The build copies their jars. */
@Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ReleasesTest {
    private static final Path RELEASES = Path.of("target", "releases");
    private static Broker broker;

    @TempDir
    Path directory;

    @BeforeAll
    static void startBroker(@TempDir Path data) throws IOException {
        broker = new Broker(data);
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    static List<String> releases() {
        return List.of("3.9.1", "4.0.2", "4.1.2", "4.2.2", "4.3.2");
    }

    private static String classPathOf(String release) {
        assertThat(RELEASES.resolve(release)).isNotEmptyDirectory();
        return RELEASES.resolve(release).toAbsolutePath() + File.separator + "*" + File.pathSeparator
                + ChildJvm.classPathWithout("org/apache/kafka");
    }

    @ParameterizedTest
    @MethodSource("releases")
    void randomTopologiesGiveRocksDbsResults(String release) throws IOException {
        Path errors = directory.resolve("errors");
        try (ChildJvm child = new ChildJvm(
                errors,
                "--class-path=" + classPathOf(release),
                RandomTopologies.class.getName(),
                directory.toString(),
                String.valueOf(releases().indexOf(release) * 2),
                "2")) {
            assertThat(child.readLine()).isEqualTo("the same");
        } finally {
            System.err.print(Files.readString(errors));
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void anApplicationSwitchesIsKilledAndIsUpgradedWithExactResults(String release) throws Throwable {
        String classPath = classPathOf(release);
        String app = "on" + release.replace('.', '-');
        try (EveryStoreRun run = new EveryStoreRun(broker, app, directory)) {
            work(run, run.start(classPath, "state", "rocksdb", false)).stop();

            ChildJvm switched = work(run, run.start(classPath, "state", "piotree", false));
            assertThat(switched.ask("restored")).isEqualTo("0");
            switched.ask("arm");
            run.send();
            Eventually.holds(() -> assertThat(switched.ask("trapped?")).isEqualTo("true"));
            switched.close();

            ChildJvm restarted = work(run, run.start(classPath, "state", "piotree", false));
            assertThat(restarted.ask("ghost")).isEqualTo("false");
            restarted.stop();
            assertThat(directory.resolve("state").resolve(app).resolve("0_0/rocksdb/counts"))
                    .as("what keeps RocksDB from believing our offsets")
                    .matches(file -> Files.isRegularFile(file) != release.startsWith("4.3"));

            ChildJvm upgraded = work(run, run.start(ChildJvm.classPathWithout(), "state", "piotree", true));
            assertThat(upgraded.ask("restored")).isEqualTo("0");
        }
    }

    private static ChildJvm work(EveryStoreRun run, ChildJvm instance) throws Throwable {
        run.send();
        run.awaitExactResults();
        return instance;
    }

    /** Each stands for a later release: one that has lost a method, and one that asks for another. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "processor.internals.metrics | TaskMetrics | class TaskMetrics {} | droppedRecordsSensor",
                "state | VersionedBytesStore | interface VersionedBytesStore extends KeyValueStore<org.apache.kafka.common.utils.Bytes, byte[]> { void rewind(); } | rewind"
            })
    void aReleaseThatItCannotRunOnIsRefusedAsTheTopologyIsBuilt(
            String place, String type, String declaration, String cause) throws IOException {
        Path source = Files.writeString(
                directory.resolve(type + ".java"),
                "package org.apache.kafka.streams." + place + "; public " + declaration);
        assertThat(javax.tools.ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-d", directory.toString(), source.toString()))
                .isZero();
        String classPath = directory + File.pathSeparator + ChildJvm.classPathWithout();
        try (ChildJvm child =
                new ChildJvm(directory.resolve("errors"), "--class-path=" + classPath, Asker.class.getName())) {
            assertThat(child.readLine()).contains("Kafka Streams 3.9 to 4.4", cause);
        }
    }

    static final class Asker {
        private Asker() {}

        public static void main(String[] arguments) {
            try {
                PioStores.persistentKeyValueStore("s");
            } catch (IllegalStateException refusal) {
                System.out.println(refusal.getMessage());
            }
        }
    }
}
