package io.piotree.trace.format;

import static io.piotree.trace.support.BadInputException.quote;

import io.piotree.trace.model.Column;
import io.piotree.trace.model.ColumnType;
import io.piotree.trace.model.IndexDefinition;
import io.piotree.trace.support.BadInputException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The indexes that a trace's comments declare. */
final class Declarations {
    private static final Pattern START =
            Pattern.compile("#\\s*index\\s+(\\S+)\\s+(\\S.*)", Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    private final Map<String, IndexDefinition> byName = new HashMap<>();
    private final Map<String, List<IndexDefinition>> byFoldedName = new HashMap<>();

    int size() {
        return byName.size();
    }

    boolean isEmpty() {
        return byName.isEmpty();
    }

    /** The index that this comment declares, if it is a declaration. */
    Optional<IndexDefinition> read(String comment) {
        Matcher declaration = START.matcher(comment);
        if (!declaration.matches()) {
            return Optional.empty();
        }
        // A spreadsheet may have split the list into cells, and padded the row with empty ones.
        List<String> columns = Stream.of(declaration.group(2).split("[,;\t]", -1))
                .map(String::strip)
                .toList();
        int count = columns.size();
        while (count > 1 && columns.get(count - 1).isEmpty()) {
            count--;
        }
        // A comment that only happens to start with "index" goes on in words, not with a type.
        String[] words = columns.get(0).split(" +", -1);
        if (words.length > 1 && ColumnType.find(words[0]).isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(add(
                IndexNames.unescape(declaration.group(1)),
                columns.stream().limit(count).map(Column::parse).toList()));
    }

    IndexDefinition add(String name, List<Column> columns) {
        IndexDefinition index = new IndexDefinition(byName.size(), name, columns);
        if (byName.putIfAbsent(name, index) != null) {
            throw new BadInputException("the index " + quote(name) + " is declared twice");
        }
        byFoldedName
                .computeIfAbsent(IndexNames.fold(name), folded -> new ArrayList<>())
                .add(index);
        return index;
    }

    /** The index of this name or, failing that, the only one whose name folds to the same. */
    IndexDefinition named(String name) {
        IndexDefinition exact = byName.get(name);
        if (exact != null) {
            return exact;
        }
        List<IndexDefinition> alike = byFoldedName.getOrDefault(IndexNames.fold(name), List.of());
        if (alike.isEmpty()) {
            throw new BadInputException(
                    "the index " + quote(name) + " is not declared: add '# index NAME TYPE,TYPE,...' above");
        } else if (alike.size() > 1) {
            throw new BadInputException("the index " + quote(name) + " could be "
                    + quote(alike.get(0).name()) + " or " + quote(alike.get(1).name()));
        }
        return alike.get(0);
    }
}
