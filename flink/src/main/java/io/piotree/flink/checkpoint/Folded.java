package io.piotree.flink.checkpoint;

import io.piotree.flink.store.Write;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A run with one write for each key, which does what all of that key's did. */
final class Folded implements Run {
    private final Run run;

    private @Nullable Write ahead;

    Folded(Run run) {
        this.run = run;
    }

    @Override
    public @Nullable Write next() throws IOException {
        Write write = ahead != null ? ahead : run.next();
        if (write == null) {
            return null;
        }
        ByteArrayOutputStream appended = null;
        while ((ahead = run.next()) != null && Arrays.equals(ahead.key(), write.key())) {
            if (ahead.kind() != Write.Kind.APPEND) {
                write = ahead;
                appended = null;
                continue;
            } else if (appended == null) {
                appended = new ByteArrayOutputStream();
                appended.writeBytes(write.value());
            }
            appended.writeBytes(ahead.value());
        }
        if (appended == null) {
            return write;
        }
        Write.Kind kind = write.kind() == Write.Kind.APPEND ? Write.Kind.APPEND : Write.Kind.PUT;
        return new Write(kind, write.key(), appended.toByteArray());
    }

    @Override
    public void close() throws IOException {
        run.close();
    }
}
