package io.piotree.engine.config;

import io.piotree.engine.memory.Portions;
import io.piotree.io.DiskFile;
import io.piotree.storage.Tuning;
import io.piotree.tree.node.Shape;
import io.piotree.tuning.CostModel;
import io.piotree.tuning.DeviceCosts;
import io.piotree.tuning.Memory;
import io.piotree.tuning.Prediction;
import io.piotree.tuning.Workload;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The paper's section 3.6: which sizes the caller has left to the store, and the workload to choose them for.
 *
 * @param workload null if a new store is not to be tuned
 */
public record SelfTuning(@Nullable Workload workload, boolean leafSize, boolean queueBytes, boolean logBytes) {
    /** The model of a store with these settings. */
    public static CostModel model(DeviceCosts device, Workload workload, long budget, Shape shape, int bcnt) {
        Memory memory = new Memory(
                Portions.sharedBytes(budget, 1), Settings.defaultQueueBytes(budget), Portions.ioBytes(budget));
        return new CostModel(device, workload, memory, shape.nodeSize(), bcnt);
    }

    /** Probes the device through a new store's data file, which is left empty. Returns null if there is no workload. */
    public @Nullable Tuning choose(DiskFile file, Settings settings) throws IOException {
        if (workload == null) {
            return null;
        }
        DeviceCosts device = DeviceCosts.measure(file);
        CostModel model = model(device, workload, settings.memoryBudget(), settings.shape(), settings.bcnt());
        Prediction best = model.best(
                leafSize ? model.leafSizes() : List.of(settings.shape().leafSize()),
                queueBytes ? model.queueSizes() : List.of(settings.queueBytes()));
        return new Tuning(
                best.leafSize(), best.segmentSize(), (int) best.queueBytes(), settings.memoryBudget(), device.gap());
    }
}
