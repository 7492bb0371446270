package io.piotree.trace.format;

import io.piotree.trace.model.IndexDefinition;
import io.piotree.trace.model.TraceSink;
import io.piotree.trace.support.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a trace's text. Whatever it passes on can be replayed, and it refuses the rest by line and cause. */
final class TextReader {
    /** So that some other kind of file is refused quickly. */
    private static final int MAX_TITLE_LINES = 100;

    /** A spreadsheet may have quoted it, or put empty cells before it. */
    private static final Pattern COMMENT = Pattern.compile("([\\s,;\"]*+)(#.*)", Pattern.DOTALL);

    private static final String EXPECTED =
            String.join(", ", Header.NAMES) + ", separated by tabs, commas or semicolons";

    private final LineReader lines;
    private final TraceSink sink;
    private final Declarations declarations = new Declarations();

    /** The first line of the row in hand, or 0 while a line is being read. */
    private long line;

    TextReader(InputStream in, TraceSink sink) throws IOException {
        this.lines = new LineReader(in);
        this.sink = sink;
    }

    /** The line to blame for what {@link #read} threw. */
    long line() {
        return line > 0 ? line : lines.number();
    }

    /** Returns whether the types had to be inferred. */
    boolean read() throws IOException {
        Header header = readHeader();
        Row row = nextRow(header);
        if (row != null && declarations.isEmpty()) {
            infer(header, row);
            return true;
        }
        for (; row != null; row = nextRow(header)) {
            add(row);
        }
        return false;
    }

    private void add(Row row) throws IOException {
        line = row.line();
        sink.add(row.operation(declarations.named(row.indexName())));
    }

    private void infer(Header header, Row first) throws IOException {
        try (Inference inference = new Inference()) {
            for (Row row = first; row != null; row = nextRow(header)) {
                inference.add(row);
            }
            for (IndexDefinition index : inference.conclude(declarations)) {
                sink.declare(index);
            }
            inference.forEach(this::add);
        }
    }

    private Header readHeader() throws IOException {
        int titles = 0;
        for (String text = lines.next(); text != null; text = lines.next()) {
            String comment = comment(text);
            Optional<Header> header = Header.find(text, comment != null);
            if (header.isPresent()) {
                return header.get();
            } else if (comment != null) {
                declare(comment);
            } else if (Header.isOperation(text)) {
                throw new BadInputException("an operation comes before the header (" + EXPECTED + ")");
            } else if (!text.isBlank() && ++titles > MAX_TITLE_LINES) {
                throw new BadInputException(MAX_TITLE_LINES + " lines have gone by with no header (" + EXPECTED + ")");
            }
        }
        throw new BadInputException("the file ends with no header (" + EXPECTED + ")");
    }

    private @Nullable Row nextRow(Header header) throws IOException {
        boolean inferring = line > 0 && declarations.isEmpty();
        line = 0;
        for (String text = lines.next(); text != null; text = lines.next()) {
            String comment = comment(text);
            if (comment == null) {
                line = lines.number();
                List<String> fields = fields(text, header.separator());
                if (!fields.stream().allMatch(String::isEmpty)) {
                    return checked(header.row(fields, line));
                }
                line = 0;
            } else if (header.hidesOperation(text)) {
                throw new BadInputException("this could be a comment or an operation: remove the line, or its '#'");
            } else if (declare(comment) && inferring) {
                throw new BadInputException("declare every index above its first operation, or declare none");
            }
        }
        return null;
    }

    // With a wrong op, the other fields' faults would only mislead.
    private static Row checked(Row row) {
        row.kind();
        return row;
    }

    /** A quoted field may go on over several lines. */
    private List<String> fields(String first, char separator) throws IOException {
        List<String> fields = Fields.split(first, separator);
        StringBuilder text = new StringBuilder(fields == null ? first : "");
        while (fields == null) {
            String more = lines.next();
            if (more == null || text.append('\n').append(more).length() > LineReader.MAX_LINE) {
                throw new BadInputException("a field's opening quote is not closed "
                        + (more == null ? "by the end of the file" : "within " + LineReader.MAX_LINE + " characters"));
            }
            fields = more.contains("\"") ? Fields.split(text.toString(), separator) : null;
        }
        return fields;
    }

    private boolean declare(String comment) throws IOException {
        Optional<IndexDefinition> index = declarations.read(comment);
        if (index.isPresent()) {
            sink.declare(index.get());
        }
        return index.isPresent();
    }

    /** The line from its #, or null if it is not a comment. */
    private static @Nullable String comment(String text) {
        Matcher comment = COMMENT.matcher(text);
        if (!comment.matches()) {
            return null;
        }
        return comment.group(1).contains("\"") ? comment.group(2).replace("\"", "") : comment.group(2);
    }
}
