package io.piotree.tool.probe;

import io.piotree.instruments.fio.Fio;
import io.piotree.io.Alignment;
import io.piotree.io.Backend;
import io.piotree.io.Direction;
import io.piotree.io.DiskFile;
import io.piotree.io.local.DeviceTimer;
import io.piotree.tool.probe.Trial.Method;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Makes the scratch files, and runs the experiments on them. */
public final class Probe {
    private static final int SWEEP_ROUNDS = 5;
    private static final int MIXED_ROUNDS = 11;
    private static final int FIO_ROUNDS = 7;
    private static final int PAGE = 4096;
    private static final long MAX_FIO_TURN = TimeUnit.SECONDS.toNanos(1);
    private static final Set<String> IN_MEMORY = Set.of("tmpfs", "ramfs");

    private final Plan plan;
    private final long nanos;
    private final Scratch scratch;
    private final Consumer<String> status;
    // Half of the scratch space. The small files share the other half.
    private final DiskFile large;
    private final long largeBytes;
    private final List<DiskFile> small = new ArrayList<>();
    private final long smallBytes;

    private Probe(Plan plan, Scratch scratch, Consumer<String> status) throws IOException {
        this.plan = plan;
        this.nanos = (long) (plan.seconds() * 1e9);
        this.scratch = scratch;
        this.status = status;
        large = scratch.create("large");
        largeBytes = Alignment.down(plan.scratchBytes() / 2, large.tearUnit());
        smallBytes = Alignment.down(largeBytes / MixedLoads.LANES, large.tearUnit());
        for (int i = 0; i < MixedLoads.LANES; i++) {
            small.add(scratch.create("small-" + i));
        }
    }

    /**
     * Measures the device that holds a directory, and leaves the directory as it was.
     *
     * @param status is told of each stage as it starts
     */
    public static Report run(Path directory, Plan plan, Consumer<String> status) throws IOException {
        // Spinning for short reads would flatter them beside the rest. The property is read once, at the first read.
        System.getProperties().putIfAbsent("io.piotree.pollMicros", "0");
        String fileSystem = Files.getFileStore(directory).type();
        try (Scratch scratch = new Scratch(directory, plan.backend())) {
            Probe probe = new Probe(plan, scratch, status);
            // Only fio needs their names.
            if (!plan.withFio()) {
                scratch.unlinkFiles();
            }
            return probe.measure(directory, fileSystem);
        }
    }

    private Report measure(Path directory, String fileSystem) throws IOException {
        List<Trial> sweep = Sweep.trials(plan, large.alignment());
        if (sweep.isEmpty()) {
            throw new IOException("this device takes no block under " + large.alignment() + " bytes");
        }
        boolean direct = large.alignment() > 1 && !IN_MEMORY.contains(fileSystem);
        if (plan.withFio() && scratch.backend().backend() == Backend.PORTABLE) {
            throw new IOException("fio has no engine like the portable backend: "
                    + scratch.backend().reason());
        } else if (plan.withFio()) {
            Fio.require();
        }

        status.accept("writing the scratch files");
        DeviceTimer timer = filled(large, largeBytes);
        timer.useHugePages(Plan.MAX_BATCH_BYTES);
        List<DeviceTimer> oneFile = new ArrayList<>();
        List<DeviceTimer> manyFiles = new ArrayList<>();
        for (DiskFile file : small) {
            oneFile.add(new DeviceTimer(large, largeBytes));
            manyFiles.add(filled(file, smallBytes));
        }

        List<Rate> rates = new ArrayList<>();
        int page = Math.max(PAGE, large.alignment());
        Map<Trial, Turn> pure = new LinkedHashMap<>();
        pure.put(new Trial(Method.SYNCED, Trial.Operation.WRITE, page, 1, 1), synced(manyFiles.get(0), page));
        sweep.forEach(trial -> pure.put(trial, Sweep.turn(trial, timer)));
        rates.addAll(inRounds("the sweep", pure, SWEEP_ROUNDS, nanos - nanos / 4));
        // These are compared with each other, and differ by less than one short turn's noise.
        try (MixedLoads mixed = new MixedLoads(oneFile, manyFiles, page)) {
            rates.addAll(inRounds("mixed loads", mixed.trials(), MIXED_ROUNDS, nanos / 4));
        }
        if (plan.withFio()) {
            rates.addAll(besideFio(FioTrials.choose(sweep), timer));
        }
        return new Report(directory, fileSystem, scratch.backend(), direct, largeBytes, rates);
    }

    private List<Rate> inRounds(String name, Map<Trial, Turn> trials, int rounds, long total) throws IOException {
        long turn = total / rounds / trials.size();
        return Rounds.run(trials, rounds, turn, total, stage -> status.accept(name + ", " + stage));
    }

    private static DeviceTimer filled(DiskFile file, long bytes) throws IOException {
        file.grow(bytes);
        DeviceTimer timer = new DeviceTimer(file, bytes);
        timer.fill();
        return timer;
    }

    private Turn synced(DeviceTimer timer, int block) {
        DiskFile file = small.get(0);
        return turn -> {
            // A sync empties the device's whole cache, and the other trials have filled it.
            file.sync();
            long writes = 0;
            long start = System.nanoTime();
            do {
                timer.nanosPerRequest(Direction.WRITE, block, 1, 0);
                file.sync();
                writes++;
            } while (System.nanoTime() - start < turn);
            return Turn.Sample.ofNanosPerRequest((double) (System.nanoTime() - start) / writes);
        };
    }

    private List<Rate> besideFio(List<Trial> chosen, DeviceTimer timer) throws IOException {
        FioTrials fio = new FioTrials(large, largeBytes, scratch.backend().backend());
        Map<Trial, Turn> pairs = new LinkedHashMap<>();
        for (Trial trial : chosen) {
            pairs.put(trial.by(Method.BESIDE_FIO), Sweep.turn(trial, timer));
            pairs.put(trial.by(Method.FIO), fio.turn(trial));
        }
        long turn = Math.min(MAX_FIO_TURN, nanos / FIO_ROUNDS / pairs.size());
        // Each start of fio takes a third of a second.
        return Rounds.run(pairs, FIO_ROUNDS, turn, 3 * nanos, stage -> status.accept("beside fio, " + stage));
    }
}
