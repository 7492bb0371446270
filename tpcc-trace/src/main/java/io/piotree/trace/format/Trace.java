package io.piotree.trace.format;

import io.piotree.trace.model.IndexDefinition;
import io.piotree.trace.model.Operation;
import io.piotree.trace.model.TraceSink;
import io.piotree.trace.support.BadInputException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A trace that has been checked from end to end. It is held on disk in the binary form, and can be read many times. */
public final class Trace implements Closeable {
    private final FileChannel file;
    private final Origin origin;

    private final Census census;

    /**
     * Where a trace came from.
     *
     * @param text whether its places are lines, and not the numbers of operations
     * @param inferred whether its types were worked out from its keys
     */
    public record Origin(String name, boolean text, boolean inferred) {}

    /** Gives a trace to a sink, and says what it was. */
    public interface Source {
        Origin writeTo(TraceSink sink) throws IOException;
    }

    /** One pass over the operations. */
    public interface Operations {
        /** The next one, or null after the last. */
        @Nullable
        Operation next() throws IOException;
    }

    Trace(FileChannel file, Origin origin, Census census) {
        this.file = file;
        this.origin = origin;

        this.census = census;
    }

    /** Copies the source to a temporary file. */
    public static Trace of(Source source) throws IOException {
        FileChannel file = temporaryFile();
        try {
            Census census = new Census();
            BinaryWriter writer = new BinaryWriter(Channels.newOutputStream(file), true);
            Origin origin = source.writeTo(TraceSink.both(census, writer));
            writer.finish();
            // Otherwise the kernel would write it out in the middle of a measurement.
            file.force(false);
            return new Trace(file, origin, census);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    /** It is unlinked as it is opened, so that nothing is left however the process ends. */
    static FileChannel temporaryFile() throws IOException {
        return FileChannel.open(
                Files.createTempFile("piotree-trace-", ".spool"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }

    public Origin origin() {
        return origin;
    }

    public List<IndexDefinition> indexes() {
        return census.indexes();
    }

    public Census census() {
        return census;
    }

    /** For messages: the file, and the place of this operation in it. */
    public String locate(Operation operation) {
        return origin.name() + (origin.text() ? ", line " : ", operation ") + operation.place();
    }

    /** Starts a pass, which ends any earlier one. */
    public Operations operations() throws IOException {
        return new BinaryReader(Channels.newInputStream(file.position(0)), new Census());
    }

    void copyTo(TraceSink sink) throws IOException {
        for (IndexDefinition index : indexes()) {
            sink.declare(index);
        }
        Operations operations = operations();
        for (Operation operation = operations.next(); operation != null; operation = operations.next()) {
            try {
                sink.add(operation);
            } catch (BadInputException e) {
                throw new BadInputException(locate(operation) + ": " + e.getMessage());
            }
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
