package io.piotree.trace.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.trace.model.Column;
import io.piotree.trace.model.ColumnType;
import io.piotree.trace.model.IndexDefinition;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** Finds the types of a trace that declares none. Its rows wait in a temporary file until all have been seen. */
final class Inference implements Closeable {
    /** A column gets the first of these that takes all its values, and failing that is text. */
    private static final List<ColumnType> CANDIDATES = List.of(
            ColumnType.INT4,
            ColumnType.INT8,
            ColumnType.NUMERIC,
            ColumnType.BOOL,
            ColumnType.UUID,
            ColumnType.DATE,
            ColumnType.TIMESTAMP,
            ColumnType.TIMESTAMPTZ);

    /** PostgreSQL writes no number so. These are codes, which would merge if 007 were taken for 7. */
    private static final Pattern CODE = Pattern.compile(" *(\\+[0-9]+|-?0[0-9]+|[0-9]+[eE][0-9]+) *");

    private record Seen(String name, List<List<ColumnType>> candidates) {}

    private final Map<String, Seen> byFoldedName = new LinkedHashMap<>();
    private final FileChannel file = Trace.temporaryFile();
    private final DataOutputStream waiting =
            new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));
    private long count;

    Inference() throws IOException {}

    void add(Row row) throws IOException {
        String name = row.indexName();
        Seen index = byFoldedName.computeIfAbsent(IndexNames.fold(name), folded -> {
            IndexDefinition.checkName(byFoldedName.size(), name);
            return new Seen(name, new ArrayList<>());
        });
        row.keys().forEach(key -> narrow(index.candidates(), key));
        waiting.writeLong(row.line());
        for (String field : row.fields()) {
            byte[] bytes = field.getBytes(UTF_8);
            waiting.writeInt(bytes.length);
            waiting.write(bytes);
        }
        count++;
    }

    private static void narrow(List<List<ColumnType>> columns, List<@Nullable String> key) {
        IndexDefinition.checkWidth(key.size());
        for (int i = 0; i < key.size(); i++) {
            if (i == columns.size()) {
                columns.add(new ArrayList<>(CANDIDATES));
            }
            String value = key.get(i);
            if (value != null) {
                boolean code = CODE.matcher(value).matches();
                columns.get(i).removeIf(type -> code || !type.accepts(value));
            }
        }
    }

    /** Declares the indexes, and returns them. */
    List<IndexDefinition> conclude(Declarations declarations) {
        List<IndexDefinition> indexes = new ArrayList<>();
        for (Seen index : byFoldedName.values()) {
            List<Column> columns = index.candidates().stream()
                    .map(types -> Column.of(types.isEmpty() ? ColumnType.TEXT : types.get(0)))
                    .toList();
            // An index that is only ever scanned from end to end shows no columns.
            indexes.add(
                    declarations.add(index.name(), columns.isEmpty() ? List.of(Column.of(ColumnType.TEXT)) : columns));
        }
        return indexes;
    }

    /** Gives back the rows, in order. */
    void forEach(IOConsumer<Row> sink) throws IOException {
        waiting.flush();
        DataInputStream in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0))));
        for (long row = 0; row < count; row++) {
            long line = in.readLong();
            List<String> fields = new ArrayList<>();
            while (fields.size() < Header.NAMES.size()) {
                fields.add(new String(in.readNBytes(in.readInt()), UTF_8));
            }
            sink.accept(new Row(fields, line));
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
