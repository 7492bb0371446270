package io.piotree.jmh.experiments;

import io.piotree.baselines.IndexKind;
import io.piotree.jmh.device.DeviceCosts;
import java.io.IOException;
import java.util.Collections;
import java.util.List;

/** Figure 10, section 4.1.2. */
final class RangeSize implements Experiment {
    @Override
    public List<Integer> points() {
        return List.of(1 << 10, 1 << 13, 1 << 16, 1 << 19, 1 << 22, 1 << 25);
    }

    @Override
    public long diskBytes(Lab lab) {
        return lab.diskBytes(3);
    }

    @Override
    public Report run(Lab lab, List<Integer> points) throws IOException {
        Figure figure = new Figure(lab, "Figure 10. Range search time by range size", "Entries in the range");
        List<Setup> setups = List.of(
                Setup.pio(lab.memory),
                lab.tuning(lab.memory).bTreeByUtility(),

                // Formula 3 is for point searches. A tree meant for ranges would have the largest nodes.
                Setup.inPlace(IndexKind.BTREE, lab.memory, Collections.max(DeviceCosts.NODE_SIZES))
                        .named("B+-tree, 32 KiB"));
        List<Integer> sizes = points.stream()
                .map(size -> Math.min(size, lab.data.entries()))
                .distinct()
                .toList();
        try (Field field = new Field(lab, setups)) {
            sizes.forEach(size -> figure.plot(size, "range", field.read(client -> client.range(size))));
        }
        return figure.report(lab.setting() + " Each value in a range is copied out and checked.");
    }
}
