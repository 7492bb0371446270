package io.piotree.tool.probe;

import io.piotree.io.BackendChoice;
import io.piotree.tool.probe.Trial.Method;
import io.piotree.tool.probe.Trial.Operation;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;

/**
 * What a probe found. {@link Tables}, {@link Exports} and {@link Charts} give it its forms.
 *
 * @param direct whether requests passed the page cache by, and reached a device
 */
public record Report(
        Path directory, String fileSystem, BackendChoice backend, boolean direct, long fileBytes, List<Rate> rates) {
    List<Rate> of(List<Method> methods) {
        return methods.stream().flatMap(method -> of(method).stream()).toList();
    }

    List<Rate> of(Method method) {
        return rates.stream().filter(rate -> rate.trial().method() == method).toList();
    }

    /** In ascending order of block size, then group size, then depth. */
    List<Rate> sweep(Operation operation, Predicate<Trial> wanted) {
        return of(Method.SWEEP).stream()
                .filter(rate -> rate.trial().operation() == operation && wanted.test(rate.trial()))
                .toList();
    }

    /** The microseconds of a lone random request, by its KiB. Empty if the sweep had no depth of 1. */
    Grid latencies() {
        List<Rate> lone = of(Method.SWEEP).stream()
                .filter(rate -> rate.trial().depth() == 1 && rate.trial().group() == 1)
                .toList();
        return Grid.of(lone, trial -> trial.operation().label, trial -> trial.blockBytes() >> 10, Rate::batchMicros);
    }

    /** The sweep's smallest block, at its least depth. */
    Trial least() {
        return of(Method.SWEEP).get(0).trial();
    }
}
