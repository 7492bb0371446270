package io.piotree.jmh.device;

import static java.util.Objects.requireNonNull;

import io.piotree.io.Backend;
import io.piotree.io.Direction;
import io.piotree.jmh.measure.Contender;
import io.piotree.jmh.measure.Race;
import io.piotree.jmh.measure.Tally;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The paper's P_r and P_w by size, and P'_r and P'_w: what a random request costs on this disk, in microseconds. */
public final class DeviceCosts {
    public static final int PAGE = 4096;

    public static final int LARGE = 512 << 10;
    public static final List<Integer> NODE_SIZES = List.of(PAGE, 2 * PAGE, 4 * PAGE, 8 * PAGE);

    private static final int PIO_MAX = 64;
    private static final int TURNS = 10;

    /** Requests of one size, so many at a time. */
    public record Access(Direction direction, int bytes, int batch) {}

    private final Map<Access, Double> costs;
    private final double sync;

    /** {@code sync} is for a page's write and the fdatasync after it. */
    public DeviceCosts(Map<Access, Double> costs, double sync) {
        this.costs = Collections.unmodifiableMap(new LinkedHashMap<>(costs));
        this.sync = sync;
    }

    /** Times each access for so many seconds, in turns, on a file of this size. */
    public static DeviceCosts measure(Path directory, long fileBytes, double seconds) throws IOException {
        List<Access> accesses = new ArrayList<>();
        for (Direction direction : Direction.values()) {
            NODE_SIZES.forEach(size -> accesses.add(new Access(direction, size, 1)));
            accesses.add(new Access(direction, LARGE, 1));
            accesses.add(new Access(direction, LARGE / 4, 8));
            accesses.add(new Access(direction, PAGE, PIO_MAX));
        }
        Backend backend = TestFile.automaticBackend(directory);
        List<Psync> open = new ArrayList<>();
        try (TestFile file = new TestFile(directory, fileBytes)) {
            List<Contender> contenders = new ArrayList<>();
            for (Access access : accesses) {
                open.add(new Psync(file, backend, access.direction(), access.batch(), access.bytes()));
                contenders.add(Contender.repeating(open.get(open.size() - 1)));
            }
            Psync syncing = new Psync(file, backend, Direction.WRITE, 1);
            open.add(syncing);
            contenders.add(nanos -> {
                // The first sync of a turn also waits for all that the others have written.
                syncing.runAndSync();
                return Contender.repeating(syncing::runAndSync).runFor(nanos);
            });
            Race race = new Race(contenders, seconds, TURNS);
            race.warmUp();
            Iterator<Tally> tallies = race.run().iterator();
            Map<Access, Double> costs = new LinkedHashMap<>();
            accesses.forEach(access -> costs.put(access, tallies.next().microsEach()));
            return new DeviceCosts(costs, tallies.next().microsEach());
        } finally {
            for (Psync psync : open) {
                psync.close();
            }
        }
    }

    public Map<Access, Double> all() {
        return costs;
    }

    public double read(int bytes) {
        return cost(Direction.READ, bytes);
    }

    public double write(int bytes) {
        return cost(Direction.WRITE, bytes);
    }

    public double sync() {
        return sync;
    }

    // On a line between two sizes far apart. Neighbouring sizes differ by less than the noise, which would mistune.
    private double cost(Direction direction, int bytes) {
        double page = measured(direction, PAGE);
        return page + (measured(direction, LARGE) - page) * (bytes - PAGE) / (LARGE - PAGE);
    }

    private double measured(Direction direction, int bytes) {
        return requireNonNull(costs.get(new Access(direction, bytes, 1)), "not measured");
    }
}
