package io.piotree.trace;

import io.piotree.trace.format.Trace;
import io.piotree.trace.format.TraceFiles;
import io.piotree.trace.model.Kind;
import io.piotree.trace.recording.Recording;
import io.piotree.trace.support.BadInputException;
import io.piotree.trace.support.Messages;
import io.piotree.trace.support.OutputFile;
import io.piotree.trace.support.ShutdownGuard;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A command's standard streams, and whether a person is watching them. */
record Streams(InputStream in, PrintWriter out, PrintWriter err, boolean terminal) {
    static final String TRACE_HELP = "A trace, as text or binary, gzip or not; - is standard input.";
    static final String OUTPUT_HELP =
            "Binary if it ends in .bin or .bin.gz, and otherwise text; gzip if it ends in .gz.";

    /** Reads the trace that the user named, or else the built-in one. */
    Trace read(@Nullable Path file) throws IOException {
        Trace trace = file == null
                ? TraceFiles.builtIn()
                : file.toString().equals("-") ? TraceFiles.read("standard input", in) : TraceFiles.read(file);
        if (trace.origin().inferred()) {
            complain(trace.origin().name() + " declares no index, so these types were inferred from its keys:");
            trace.indexes().forEach(index -> err.println(TraceFiles.declaration(index)));
        }
        return trace;
    }

    void write(Trace trace, List<String> comments, OutputFile file) throws IOException {
        TraceFiles.write(trace, comments, file);
        long loaded = trace.census().count(Kind.LOAD);
        say(String.format(
                Locale.ROOT,
                "Wrote %s, as %s: %,d indexes, %,d loaded entries and %,d operations",
                file.name(),
                TraceFiles.isBinary(file) ? "binary" : "tab-separated text",
                trace.indexes().size(),
                loaded,
                trace.census().operations() - loaded));
    }

    /** Makes a trace of the module's logs, and says how it departs from them. */
    void importLogs(Path logs, String title, OutputFile file, ShutdownGuard shutdown) throws IOException {
        try (Recording recording = Recording.read(logs, shutdown::check)) {
            recording.notes().forEach(this::complain);
            if (recording.trace().indexes().isEmpty()) {
                throw new BadInputException(logs + " has no index that a trace can represent");
            }
            write(recording.trace(), List.of(title), file);
        }
    }

    void say(String line) {
        out.println(Messages.printable(line));
        out.flush();
    }

    void complain(String message) {
        Messages.complain(err, message);
    }
}
