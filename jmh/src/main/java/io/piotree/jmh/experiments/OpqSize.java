package io.piotree.jmh.experiments;

import io.piotree.jmh.workload.IndexClient;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Figure 11, section 4.1.3. The largest OPQ is about all that the budget has beside the store's buffers. */
final class OpqSize implements Experiment {
    /** An entry takes about 28 bytes of the OPQ, so this fills it about ten times. */
    private static final int INSERTS_PER_KIB = 360;

    private static final int MIN_INSERTS = 20_000;

    @Override
    public List<Integer> points() {
        return List.of(4, 64, 256, 1024, 4096, 11_264);
    }

    @Override
    public long diskBytes(Lab lab) {
        return lab.diskBytes(2.5);
    }

    @Override
    public Report run(Lab lab, List<Integer> points) throws IOException {
        Figure figure = new Figure(lab, "Figure 11. Insert and search time by OPQ size", "OPQ (KiB)");
        Setup bTree = lab.tuning(Lab.MEMORY).bTree(0.5);
        for (int kib : points) {
            long inserts = Math.min(Math.max(MIN_INSERTS, INSERTS_PER_KIB * kib), lab.data.entries() / 10);
            try (Field field = new Field(lab, List.of(Setup.pio(Lab.MEMORY, (long) kib << 10), bTree))) {
                Map<Setup, Cost> writes = field.write(inserts, IndexClient::insert);
                figure.plot(kib, "insert", field.flush(writes));
                // An empty OPQ lends its memory to the cache, so it is filled again.
                field.write(inserts / 10, IndexClient::insert);
                figure.plot(kib, "search", field.read(IndexClient::search));
            }
        }
        return figure.report(lab.data + ", bulk loaded, in 16 MiB. Inserts are of new, random keys, and include a last"
                + " flush. Searches follow them, with the OPQ full.");
    }
}
