package io.piotree.jmh.experiments;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Figure 12, section 4.1.4. */
final class Mixes implements Experiment {

    @Override
    public List<Integer> points() {
        return List.of(10, 30, 50, 70, 90);
    }

    /** An FD-tree's merge needs room for a second copy. */
    @Override
    public long diskBytes(Lab lab) {
        return lab.diskBytes(9);
    }

    @Override
    public Report run(Lab lab, List<Integer> points) throws IOException {
        Figure figure = new Figure(lab, "Figure 12. Time by mix of inserts and searches", "Inserts (%)");
        long operations = lab.data.entries() / 100;
        Tuning tuning = lab.tuning(lab.memory);
        for (int percent : points) {
            Tuning.Mix mix = new Tuning.Mix(operations, percent / 100.0);
            List<Setup> setups =
                    new ArrayList<>(List.of(Setup.pio(lab.memory), tuning.bTree(mix.insertRatio()), tuning.bftl(mix)));
            setups.addAll(tuning.fdTrees(mix));
            try (Field field = new Field(lab, setups)) {
                Map<Setup, Cost> costs = field.write(operations, client -> client.insertOrSearch(percent));
                figure.plot(percent, "mix", field.flush(costs));
            }
        }
        return figure.report(lab.setting() + " Each rival is tuned for the mix. All times include a last flush.");
    }
}
