package io.piotree.trace.format;

import static java.util.Objects.requireNonNull;

import io.piotree.trace.model.Column;
import io.piotree.trace.model.IndexDefinition;
import io.piotree.trace.model.Operation;
import io.piotree.trace.model.TraceSink;
import io.piotree.trace.support.BadInputException;
import io.piotree.trace.support.FailureException;
import io.piotree.trace.support.Messages;
import io.piotree.trace.support.OutputFile;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;

/** Traces from files and to files. What a file holds is told from its bytes, and what to write from its name. */
public final class TraceFiles {
    private static final String BUILT_IN = "tpcc.tsv.gz";

    private TraceFiles() {}

    /** A small capture of TPC-C. */
    public static Trace builtIn() throws IOException {
        try (InputStream in = requireNonNull(TraceFiles.class.getResourceAsStream(BUILT_IN), BUILT_IN)) {
            return read("the built-in capture of TPC-C, scaled down", in);
        }
    }

    public static Trace read(Path file) throws IOException {
        try (InputStream in = open(file)) {
            String name = file.toString();
            Input input = input(name, in);
            return input.binary() && !input.gzip() && Files.isRegularFile(file)
                    ? inPlace(name, file)
                    : copy(name, input);
        }
    }

    public static Trace read(String name, InputStream in) throws IOException {
        return copy(name, input(name, in));
    }

    private static InputStream open(Path file) {
        if (Files.notExists(file)) {
            throw new BadInputException(file + ": no such file");
        } else if (Files.isDirectory(file)) {
            throw new BadInputException(file + ": this is a directory, not a trace");
        }
        try {
            // Unlike a channel's stream, it never seeks, which a pipe refuses.
            return new FileInputStream(file.toFile());
        } catch (IOException e) {
            throw new BadInputException(file + ": cannot be read: " + e.getMessage());
        }
    }

    private static Input input(String name, InputStream in) {
        try {
            return Input.of(in);
        } catch (BadInputException e) {
            throw new BadInputException(name + ", line 1: " + e.getMessage());
        } catch (IOException e) {
            throw new BadInputException(name + ": cannot be read: " + Messages.describe(e));
        }
    }

    private static Trace copy(String name, Input input) throws IOException {
        try {
            return Trace.of(sink ->
                    input.binary() ? copyBinary(name, input.bytes(), sink) : copyText(name, input.bytes(), sink));
        } catch (IOException e) {
            throw new FailureException("cannot copy " + name + " to a temporary file: " + Messages.describe(e), e);
        }
    }

    private static Trace.Origin copyText(String name, InputStream input, TraceSink sink) throws IOException {
        TextReader reader = new TextReader(input, sink);
        try {
            return new Trace.Origin(name, true, reader.read());
        } catch (BadInputException e) {
            throw new BadInputException(name + ", line " + reader.line() + ": " + e.getMessage());
        }
    }

    private static Trace.Origin copyBinary(String name, InputStream input, TraceSink sink) throws IOException {
        BinaryReader reader = new BinaryReader(input, sink);
        try {
            for (Operation operation = reader.next(); operation != null; operation = reader.next()) {
                sink.add(operation);
            }
            return new Trace.Origin(name, false, false);
        } catch (BadInputException e) {
            throw new BadInputException(name + ", operation " + (reader.place() + 1) + ": " + e.getMessage());
        }
    }

    /** Checks a binary file, which then needs no copy. */
    private static Trace inPlace(String name, Path path) throws IOException {
        FileChannel file = FileChannel.open(path);
        try {
            Census census = new Census();
            return new Trace(file, copyBinary(name, Channels.newInputStream(file), census), census);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    /** Writes binary if the name ends in .bin or .bin.gz, and otherwise text. Only text keeps the comments. */
    public static void write(Trace trace, List<String> comments, OutputFile file) throws IOException {
        String name = file.name().toString().toLowerCase(Locale.ROOT);
        file.write(raw -> {
            try (OutputStream out = name.endsWith(".gz") ? new GZIPOutputStream(raw, 1 << 16) : raw) {
                write(trace, comments, isBinary(file), out);
            }
        });
    }

    static void write(Trace trace, List<String> comments, boolean binary, OutputStream out) throws IOException {
        if (binary) {
            BinaryWriter writer = new BinaryWriter(out, false);
            trace.copyTo(writer);
            writer.finish();
        } else {
            TextWriter writer = new TextWriter(out, comments);
            trace.copyTo(writer);
            writer.finish();
        }
    }

    /** The line that declares an index. */
    public static String declaration(IndexDefinition index) {
        return "# index " + IndexNames.escape(index.name()) + " "
                + index.columns().stream().map(Column::toString).collect(Collectors.joining(","));
    }

    public static boolean isBinary(OutputFile file) {
        return file.name().toString().matches("(?is).*\\.bin(\\.gz)?");
    }
}
