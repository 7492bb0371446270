package io.piotree;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DocsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "README.md",
                "docs/guide.md",
                "docs/typed.md",
                "docs/operating.md",
                "docs/backups.md",
                "docs/encryption.md"
            })
    void theExamplesCompileAndPrintWhatTheySay(String name, @TempDir Path directory) throws Exception {
        String page = Files.readString(Path.of("..", name));
        List<String> examples = all("(?s)```java\n(.*?)```", page);
        List<String> promised = all("println\\(.*;  // (.*)", page);
        assertThat(promised).hasSizeGreaterThanOrEqualTo(examples.size()).isNotEmpty();

        Path source = Files.writeString(
                directory.resolve("Guide.java"),
                """
                import static java.nio.charset.StandardCharsets.UTF_8;

                import io.micrometer.core.instrument.simple.*;
                import io.piotree.*;
                import io.piotree.chronicle.*;
                import io.piotree.micrometer.*;
                import java.nio.file.Path;
                import java.time.*;
                import java.util.*;
                import java.util.concurrent.*;
                import java.util.concurrent.atomic.*;
                import java.util.function.*;
                import javax.crypto.*;
                import net.openhft.chronicle.bytes.*;

                class Guide {
                    static final PioStore store = PioStore.open(Path.of("store"));

                    public static void main(String[] arguments) throws Exception {
                """ + examples.stream().collect(Collectors.joining("}{", "{", "} store.close(); }}")));
        Path errors = directory.resolve("errors");
        Path output = directory.resolve("output");
        int status = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Dchronicle.analytics.disable=true",
                        "-Dchronicle.announcer.disable=true",
                        "--class-path=" + System.getProperty("java.class.path"),
                        source.toString())
                .directory(directory.toFile())
                .redirectError(errors.toFile())
                .redirectOutput(output.toFile())
                .start()
                .waitFor();
        assertThat(status).as(Files.readString(errors)).isZero();
        assertThat(Files.readAllLines(output)).isEqualTo(promised);
    }

    private static List<String> all(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(found -> found.group(1))
                .toList();
    }
}
