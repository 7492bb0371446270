package io.piotree.jmh.experiments;

import io.piotree.jmh.workload.IndexClient;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Figure 11, section 4.1.3. The points are the paper's sizes, and are scaled with the entries, as the inserts are. */
final class OpqSize implements Experiment {
    private static final int ENTRIES_AN_INSERT = 200;
    private static final int LEAST_OPQ = 4 << 10;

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
        Figure figure = new Figure(lab, "Figure 11. Insert and search time by OPQ size", "The paper's OPQ (KiB)");
        Setup bTree = lab.tuning(lab.memory).bTree(0.5);
        for (int kib : points) {
            long inserts = lab.data.entries() / ENTRIES_AN_INSERT;
            long opq = Math.max(LEAST_OPQ, Math.min(lab.scaled((long) kib << 10), lab.memory / 16 * 11));
            try (Field field = new Field(lab, List.of(Setup.pio(lab.memory, opq), bTree))) {
                Map<Setup, Cost> writes = field.write(inserts, IndexClient::insert);
                figure.plot(kib, "insert", field.flush(writes));
                // An empty OPQ lends its memory to the cache, so it is filled again.
                field.write(inserts / 10, IndexClient::insert);
                figure.plot(kib, "search", field.read(IndexClient::search));
            }
        }
        return figure.report(lab.setting() + " Inserts are of new, random keys, and include a last"
                + " flush. Searches follow them, with the OPQ full.");
    }
}
