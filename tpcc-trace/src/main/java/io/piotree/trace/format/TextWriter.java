package io.piotree.trace.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.trace.model.Bound;
import io.piotree.trace.model.IndexDefinition;
import io.piotree.trace.model.Keys;
import io.piotree.trace.model.Kind;
import io.piotree.trace.model.Operation;
import io.piotree.trace.model.RowLiteral;
import io.piotree.trace.model.TraceSink;
import io.piotree.trace.support.Messages;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;

/** Writes a trace as tab-separated text. No field starts as a spreadsheet's formula does. */
final class TextWriter implements TraceSink {
    private final Writer out;
    private final List<IndexDefinition> indexes = new ArrayList<>();
    private final List<String> names = new ArrayList<>();
    private boolean pastHeader;

    TextWriter(OutputStream out, List<String> comments) throws IOException {
        this.out = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
        for (String comment : comments) {

            line("# " + Messages.printable(comment));
        }
    }

    @Override
    public void declare(IndexDefinition index) throws IOException {
        indexes.add(index);
        names.add(IndexNames.escape(index.name()));
        line(TraceFiles.declaration(index));
    }

    @Override
    public void add(Operation operation) throws IOException {
        header();
        IndexDefinition index = indexes.get(operation.index());
        String op = operation.kind().label();
        String name = names.get(index.id());
        if (operation instanceof Operation.Write write) {
            String key = RowLiteral.format(Keys.valuesOfEntry(index, write.entry()));
            line(op, name, key, "", Keys.tidLiteral(Keys.tidOf(write.entry())), "");
        } else if (operation instanceof Operation.Read read) {
            String to = read.kind() == Kind.SEARCH ? "" : literal(index, read.to(), Row.BELOW);
            line(op, name, literal(index, read.from(), Row.ABOVE), to, "", Long.toString(read.rows()));
        }
    }

    void finish() throws IOException {
        header();
        out.flush();
    }

    private static String literal(IndexDefinition index, Bound bound, String sign) {
        if (bound.isNone()) {
            return "";
        }
        return (bound.exclusive() ? sign : "") + RowLiteral.format(Keys.valuesOfPrefix(index, bound.prefix()));
    }

    private void header() throws IOException {
        if (!pastHeader) {
            pastHeader = true;
            line(Header.NAMES.toArray(String[]::new));
        }
    }

    private void line(String... fields) throws IOException {
        out.write(String.join("\t", fields));
        out.write('\n');
    }
}
