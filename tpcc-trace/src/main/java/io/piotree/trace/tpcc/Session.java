package io.piotree.trace.tpcc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** One connection. Its driver keeps the statements that it has prepared. */
record Session(Connection connection) {
    /** One row of an answer. */
    record Tuple(List<@Nullable Object> values) {
        Object get(int column) {
            return requireNonNull(values.get(column));
        }

        int integer(int column) {
            return ((Number) get(column)).intValue();
        }

        BigDecimal decimal(int column) {
            return (BigDecimal) get(column);
        }
    }

    List<Tuple> query(String sql, Object... arguments) throws SQLException {
        List<Tuple> tuples = new ArrayList<>();
        try (PreparedStatement statement = connection.prepareStatement(sql);
                ResultSet answer = bind(statement, arguments).executeQuery()) {
            int width = answer.getMetaData().getColumnCount();
            while (answer.next()) {
                List<@Nullable Object> values = new ArrayList<>();
                for (int column = 1; column <= width; column++) {
                    values.add(answer.getObject(column));
                }
                tuples.add(new Tuple(values));
            }
        }
        return tuples;
    }

    /** Fails unless there is exactly one row. */
    Tuple one(String sql, Object... arguments) throws SQLException {
        List<Tuple> tuples = query(sql, arguments);
        requireOne(tuples.size(), sql);
        return tuples.get(0);
    }

    /** Fails unless exactly one row changes. */
    void change(String sql, Object... arguments) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            requireOne(bind(statement, arguments).executeUpdate(), sql);
        }
    }

    /** Runs a script that ships beside this class. */
    void runScript(String name) throws SQLException, IOException {
        execute(IOUtils.toString(Session.class.getResource(name), UTF_8));
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static PreparedStatement bind(PreparedStatement statement, Object[] arguments) throws SQLException {
        for (int i = 0; i < arguments.length; i++) {
            statement.setObject(i + 1, arguments[i]);
        }
        return statement;
    }

    private static void requireOne(int rows, String sql) throws SQLException {
        if (rows != 1) {
            throw new SQLException("expected one row, not " + rows + ", from " + sql);
        }
    }
}
