package io.piotree.jmh.experiments;

import io.piotree.jmh.workload.IndexClient;
import java.io.IOException;
import java.util.List;

/** Figure 9, section 4.1.1. Its sizes are not scaled: unless there are very many entries, all would be the least. */
final class BufferSize implements Experiment {
    @Override
    public List<Integer> points() {
        return List.of(1, 2, 4, 8, 16);
    }

    @Override
    public long diskBytes(Lab lab) {
        return lab.diskBytes(3);
    }

    @Override
    public Report run(Lab lab, List<Integer> points) throws IOException {
        Figure figure = new Figure(lab, "Figure 9. Search time by buffer size", "Memory (MiB)");
        for (int mib : points) {
            long memory = (long) mib << 20;
            Tuning tuning = lab.tuning(memory);
            // The paper tunes by formula 3, which knows nothing of the pool.
            List<Setup> setups = List.of(
                    Setup.pio(memory), tuning.bTreeByUtility(), tuning.bTree(0).named("B+-tree, formula 6"));
            try (Field field = new Field(lab, setups)) {
                figure.plot(mib, "search", field.read(IndexClient::search));
            }
        }
        return figure.report(lab.data + ", bulk loaded. Each search is for a random key that is present.");
    }
}
