package io.piotree.trace.tpcc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/** Makes the tables and fills them as clause 4.3.3.1 says. The columns are in the order of {@code tables.sql}. */
public final class Population {
    private static final String NULL = "\\N";
    private static final String NOW = "now";
    private static final long SEED = -1;

    private final PGConnection connection;
    private final Scale scale;
    private final Dice dice;

    /** Rows on their way into one table. */
    private final class Copy implements Closeable {
        private final Writer out;

        Copy(String table) throws SQLException {
            out = new BufferedWriter(
                    new OutputStreamWriter(new PGCopyOutputStream(connection, "COPY " + table + " FROM STDIN"), UTF_8));
        }

        void row(Object... values) throws IOException {
            for (int i = 0; i < values.length; i++) {
                out.append(values[i].toString()).append(i < values.length - 1 ? '\t' : '\n');
            }
        }

        @Override
        public void close() throws IOException {
            out.close();
        }
    }

    private Population(PGConnection connection, Scale scale) {
        this.connection = connection;
        this.scale = scale;
        this.dice = new Dice(scale, SEED);
    }

    public static void load(Connection connection, Scale scale) throws SQLException, IOException {
        Session session = new Session(connection);
        session.runScript("tables.sql");
        Population population = new Population(connection.unwrap(PGConnection.class), scale);
        population.items();
        for (int w = 1; w <= scale.warehouses(); w++) {
            population.warehouse(w);
        }
        session.runScript("indexes.sql");
        session.execute("VACUUM ANALYZE");
    }

    private void items() throws SQLException, IOException {
        try (Copy item = new Copy("item")) {
            for (int i = 1; i <= scale.items(); i++) {
                item.row(i, dice.between(1, 10_000), dice.text(14, 24), dice.decimal(100, 10_000, 2), dice.data());
            }
        }
    }

    private void warehouse(int w) throws SQLException, IOException {
        try (Copy warehouse = new Copy("warehouse")) {
            warehouse.row(w, dice.text(6, 10), dice.address(), dice.decimal(0, 2000, 4), Scale.DISTRICTS * paid());
        }
        try (Copy stock = new Copy("stock")) {
            for (int i = 1; i <= scale.items(); i++) {
                String districts = Stream.generate(() -> dice.text(24, 24))
                        .limit(Scale.DISTRICTS)
                        .collect(Collectors.joining("\t"));
                stock.row(w, i, dice.between(10, 100), districts, 0, 0, 0, dice.data());
            }
        }
        for (int d = 1; d <= Scale.DISTRICTS; d++) {
            try (Copy district = new Copy("district")) {
                district.row(
                        w,
                        d,
                        dice.text(6, 10),
                        dice.address(),
                        dice.decimal(0, 2000, 4),
                        paid(),
                        scale.customers() + 1);
            }
            customers(w, d);
            orders(w, d);
        }
    }

    /** What a district has taken this year: 10.00 from each customer. */
    private int paid() {
        return 10 * scale.customers();
    }

    private void customers(int w, int d) throws SQLException, IOException {
        try (Copy customer = new Copy("customer")) {
            for (int c = 1; c <= scale.customers(); c++) {
                String person =
                        String.join("\t", dice.text(8, 16), "OE", dice.lastNameOf(c), dice.address(), dice.digits(16));
                String credit = dice.percent(10) ? "BC" : "GC";
                customer.row(
                        w,
                        d,
                        c,
                        person,
                        NOW,
                        credit,
                        50_000,
                        dice.decimal(0, 5000, 4),
                        -10,
                        10,
                        1,
                        0,
                        dice.text(300, 500));
            }
        }
        try (Copy history = new Copy("history")) {
            for (int c = 1; c <= scale.customers(); c++) {
                history.row(w, d, c, w, d, NOW, 10, dice.text(12, 24));
            }
        }
    }

    private void orders(int w, int d) throws SQLException, IOException {
        List<Integer> customers = dice.shuffled(
                IntStream.rangeClosed(1, scale.customers()).boxed().toList());
        int[] lines = IntStream.generate(() -> dice.between(5, 15))
                .limit(customers.size())
                .toArray();
        try (Copy orders = new Copy("orders")) {
            for (int o = 1; o <= lines.length; o++) {
                Object carrier = o <= scale.delivered() ? dice.between(1, 10) : NULL;
                orders.row(w, d, o, customers.get(o - 1), NOW, carrier, lines[o - 1], 1);
            }
        }
        try (Copy orderLine = new Copy("order_line")) {
            for (int o = 1; o <= lines.length; o++) {
                boolean delivered = o <= scale.delivered();
                for (int line = 1; line <= lines[o - 1]; line++) {
                    BigDecimal amount = delivered ? BigDecimal.ZERO : dice.decimal(1, 999_999, 2);
                    orderLine.row(
                            w,
                            d,
                            o,
                            line,
                            dice.between(1, scale.items()),
                            w,
                            delivered ? NOW : NULL,
                            5,
                            amount,
                            dice.text(24, 24));
                }
            }
        }
        try (Copy newOrder = new Copy("new_order")) {
            for (int o = scale.delivered() + 1; o <= lines.length; o++) {
                newOrder.row(w, d, o);
            }
        }
    }
}
