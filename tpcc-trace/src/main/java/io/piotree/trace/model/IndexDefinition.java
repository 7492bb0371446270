package io.piotree.trace.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.trace.support.BadInputException;
import java.util.List;

/** An index that a trace declares. Ids count from zero, in the order of declaration. */
public record IndexDefinition(int id, String name, List<Column> columns) {
    // The store's limits on trees, and PostgreSQL's on columns.
    public static final int MAX_INDEXES = 4096;
    public static final int MAX_NAME = 255;
    public static final int MAX_COLUMNS = 32;

    public IndexDefinition {
        checkName(id, name);
        checkWidth(columns.size());
    }

    public static void checkName(int id, String name) {
        if (id >= MAX_INDEXES) {
            throw new BadInputException("a trace may declare at most " + MAX_INDEXES + " indexes");
        } else if (name.isEmpty()) {
            throw new BadInputException("the index has no name");
        } else if (name.getBytes(UTF_8).length > MAX_NAME) {
            throw new BadInputException("the index's name is over the limit of " + MAX_NAME + " bytes");
        }
    }

    public static void checkWidth(int columns) {
        if (columns < 1 || columns > MAX_COLUMNS) {
            throw new BadInputException("an index must have from 1 to " + MAX_COLUMNS + " columns");
        }
    }
}
