package io.piotree.kafka;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Refuses a store whose state it can neither read nor rebuild. Under exactly-once Kafka wipes the directory of a task
 * that fails, and the next start would find nothing wrong. So there the state is first moved out of its reach, and the
 * store is refused for as long as it lies there.
 */
final class StrandedState {
    private StrandedState() {}

    /** Call before making any of the store's files. */
    static void check(Placement placement) throws IOException {
        if (Files.exists(refuge(placement))) {
            throw new IOException("it has no changelog, and an earlier start moved state that it could not read to "
                    + refuge(placement) + ". Move that back and use the store as before, or delete it to start empty");
        }
        if (placement.changelog() == null && Files.exists(placement.rocksDbDirectory())) {
            throw refusal(placement, placement.rocksDbDirectory(), "it has state from RocksDB");
        }
    }

    /** Nothing may have the state open. */
    static IOException refusal(Placement placement, Path state, String problem) throws IOException {
        String remedy = "Use the store as before, or delete " + state + " to start empty";
        if (placement.exactlyOnce()) {
            Files.move(state, refuge(placement));
            remedy = "The state is now in " + refuge(placement) + ". Move it back to " + state
                    + " and use the store as before, or delete it to start empty";
        }
        return new IOException(problem + ", and no changelog to be rebuilt from. " + remedy);
    }

    private static Path refuge(Placement placement) {
        Path task = placement.taskDirectory();
        return task.resolveSibling(task.getFileName() + "~" + placement.name() + "~refused");
    }
}
