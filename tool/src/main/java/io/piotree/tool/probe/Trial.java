package io.piotree.tool.probe;

import io.piotree.io.Direction;
import java.util.List;

/** One setting, whose rate is measured. */
record Trial(Method method, Operation operation, int blockBytes, int group, int depth) {
    /** The size of a group that never ends. */
    static final int SEQUENTIAL = Integer.MAX_VALUE;

    /** How the requests are made. The names, in lower case, are those of the CSV and the JSON. */
    enum Method {
        SWEEP("psync"),
        SEPARATED("separated"),
        INTERLEAVED("interleaved"),
        PSYNC_ONE_FILE("psync, one file"),
        THREADS_ONE_FILE("threads, one file"),
        PSYNC_MANY_FILES("psync, many files"),
        THREADS_MANY_FILES("threads, many files"),
        SYNCED("synced"),
        BESIDE_FIO("probe"),
        FIO("fio");

        static final List<Method> MINGLING = List.of(SEPARATED, INTERLEAVED);
        static final List<Method> PARALLELISM =
                List.of(PSYNC_ONE_FILE, THREADS_ONE_FILE, PSYNC_MANY_FILES, THREADS_MANY_FILES);

        final String label;

        Method(String label) {
            this.label = label;
        }
    }

    enum Operation {
        READ("reads"),
        WRITE("writes"),
        /** As many reads as writes. */
        MIXED("reads and writes");

        static final List<Operation> PURE = List.of(READ, WRITE);

        final String label;

        Operation(String label) {
            this.label = label;
        }
    }

    /** For a trial that is not mixed. */
    Direction direction() {
        return operation == Operation.READ ? Direction.READ : Direction.WRITE;
    }

    Trial by(Method other) {
        return new Trial(other, operation, blockBytes, group, depth);
    }

    String blockLabel() {
        return (blockBytes >> 10) + " KiB";
    }

    String groupLabel() {
        return group == 1 ? "random" : group == SEQUENTIAL ? "sequential" : "groups of " + group;
    }
}
