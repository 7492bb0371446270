package io.piotree.jmh.device;

import static java.util.Objects.requireNonNull;

import io.piotree.io.Backend;
import io.piotree.io.Direction;
import io.piotree.jmh.measure.Contender;
import io.piotree.jmh.measure.Tally;
import io.piotree.jmh.system.Processes;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Random direct requests by fio, 64 deep. Each turn is one run of it, timed by fio so that its start is left out. */
public final class Fio implements Contender {
    public static final int DEPTH = 64;

    // Where the figures of each direction start in a line of terse output: KiB, bandwidth, rate, milliseconds.
    private static final int READ_FIELDS = 5;
    private static final int WRITE_FIELDS = 46;

    private final TestFile file;
    private final Backend backend;
    private final Direction direction;
    private final int requestBytes;
    private final int leastReaped;

    private Fio(TestFile file, Backend backend, Direction direction, int requestBytes, int leastReaped) {
        this.file = file;
        this.backend = backend;
        this.direction = direction;
        this.requestBytes = requestBytes;
        this.leastReaped = leastReaped;
    }

    /** Works as {@link Psync} does: submits a whole batch, then waits for all of it. */
    public static Fio inBatches(TestFile file, Backend backend, Direction direction) {
        return new Fio(file, backend, direction, Psync.BLOCK, DEPTH);
    }

    /** Reads with the queue kept full: whatever has completed is replaced in one submission. */
    public static Fio saturating(TestFile file, Backend backend, int requestBytes) {
        return new Fio(file, backend, Direction.READ, requestBytes, 1);
    }

    public static boolean isInstalled() {
        return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .anyMatch(directory -> Files.isExecutable(Path.of(directory, "fio")));
    }

    @Override
    public Tally runFor(long nanos) {
        // A bare name, because fio reads a colon in a path as a separator.
        ProcessBuilder fio = new ProcessBuilder(
                        "fio",
                        "--name=piotree",
                        "--filename=" + file.path().getFileName(),
                        "--size=" + file.bytes(),
                        "--direct=1",
                        "--ioengine="
                                + (backend == Backend.IO_URING || backend == Backend.NETTY ? "io_uring" : "libaio"),
                        "--rw=" + (direction == Direction.READ ? "randread" : "randwrite"),
                        "--bs=" + requestBytes,
                        "--blockalign=" + Psync.BLOCK,
                        "--iodepth=" + DEPTH,
                        "--iodepth_batch_submit=" + DEPTH,
                        "--iodepth_batch_complete_min=" + leastReaped,
                        "--iodepth_batch_complete_max=" + DEPTH,
                        "--norandommap",
                        "--scramble_buffers=0",
                        "--randrepeat=0",
                        "--gtod_reduce=1",
                        "--time_based",
                        "--runtime=" + Math.max(10, nanos / 1_000_000) + "ms",
                        "--output-format=terse",
                        "--terse-version=3")
                .directory(requireNonNull(file.path().getParent()).toFile());
        String output = Processes.output("fio", fio);
        String[] fields = output.lines()
                .filter(line -> line.startsWith("3;"))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("fio printed no result:\n" + output))
                .split(";", -1);
        int first = direction == Direction.READ ? READ_FIELDS : WRITE_FIELDS;
        return new Tally(
                Long.parseLong(fields[first]) * 1024 / requestBytes, Long.parseLong(fields[first + 3]) * 1_000_000);
    }
}
