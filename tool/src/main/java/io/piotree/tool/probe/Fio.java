package io.piotree.tool.probe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.piotree.io.Backend;
import io.piotree.io.Direction;
import io.piotree.io.DiskFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.concurrent.TimeUnit;

/** Has fio make the requests of a trial of the sweep, in the same file and through the same kernel interface. */
record Fio(DiskFile file, long bytes, Backend backend) {
    /** Fails unless fio runs. */
    static void require() throws IOException {
        run(new ProcessBuilder("fio", "--version"));
    }

    /** The corners of the sweep, and its middle: enough to show a fault in any one of its parameters. */
    static List<Trial> choose(List<Trial> sweep) {
        List<Integer> depths =
                sweep.stream().map(Trial::depth).distinct().sorted().toList();
        List<Integer> groups =
                sweep.stream().map(Trial::group).distinct().sorted().toList();
        int smallest = sweep.get(0).blockBytes();
        int largest = sweep.get(sweep.size() - 1).blockBytes();
        int middle = depths.get(depths.size() / 2);
        return sweep.stream()
                .filter(trial -> trial.group() == 1
                        ? (trial.blockBytes() == smallest || trial.blockBytes() == largest)
                                && List.of(depths.get(0), middle, depths.get(depths.size() - 1))
                                        .contains(trial.depth())
                        : trial.blockBytes() == smallest
                                && trial.depth() == middle
                                && (trial.group() == groups.get(1) || trial.group() == Trial.SEQUENTIAL))
                .toList();
    }

    /** fio times itself, so that its start is left out. */
    Turn turn(Trial trial) {
        return nanos -> {
            ProcessBuilder fio = new ProcessBuilder(command(trial, nanos))
                    .directory(requireNonNull(file.path().getParent()).toFile());
            // Huge pages, as the sweep has. fio's own option for them needs a pool that root has reserved.
            fio.environment().put("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
            String output = run(fio);
            JsonNode rate = new ObjectMapper()
                    .readTree(output.substring(Math.max(0, output.indexOf('{'))))
                    .at(trial.direction() == Direction.READ ? "/jobs/0/read/iops" : "/jobs/0/write/iops");
            if (rate.asDouble() <= 0) {
                throw new IOException("fio printed no rate");
            }
            return new Turn.Sample(rate.asDouble(), OptionalDouble.empty());
        };
    }

    private List<String> command(Trial trial, long nanos) {
        String pattern = trial.direction() == Direction.READ ? "read" : "write";
        String engine = trial.depth() == 1 ? "psync" : backend == Backend.AIO ? "libaio" : "io_uring";
        Map<String, Object> job = new LinkedHashMap<>();
        job.put("name", "probe");
        // A bare name, since fio splits a path at its colons.
        job.put("filename", String.valueOf(file.path().getFileName()));
        job.put("allow_file_create", 0);
        job.put("size", bytes);
        job.put("direct", 1);
        job.put("ioengine", engine);
        job.put("bs", trial.blockBytes());
        job.put("blockalign", file.tearUnit());
        job.put("rw", trial.group() == Trial.SEQUENTIAL ? pattern : "rand" + pattern + ":" + trial.group());
        // A psync batch: all are submitted at once, and all are awaited.
        for (String suffix : List.of("", "_batch_submit", "_batch_complete_min", "_batch_complete_max")) {
            job.put("iodepth" + suffix, trial.depth());
        }
        // The probe does not change what it writes, keep a map of the blocks visited, or time each request.
        job.put("scramble_buffers", 0);
        job.put("norandommap", 1);
        job.put("randrepeat", 0);
        job.put("gtod_reduce", 1);
        // A buffer of less than a huge page would get none.
        job.put("iomem_align", 2 << 20);
        // It is a new process each turn, and the probe is not.
        job.put("ramp_time", "50ms");
        job.put("time_based", 1);
        job.put("runtime", Math.max(10, TimeUnit.NANOSECONDS.toMillis(nanos)) + "ms");

        List<String> command = new ArrayList<>(List.of("fio", "--output-format=json"));
        job.forEach((option, value) -> command.add("--" + option + "=" + value));
        return command;
    }

    private static String run(ProcessBuilder fio) throws IOException {
        Process process = fio.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException("fio failed: " + output.lines().findFirst().orElse("it printed nothing"));
        }
        return output;
    }
}
