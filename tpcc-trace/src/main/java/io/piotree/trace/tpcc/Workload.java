package io.piotree.trace.tpcc;

import io.piotree.instruments.threads.Workers;
import io.piotree.trace.support.BadInputException;
import io.piotree.trace.support.FailureException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/**
 * Runs transactions in the standard mix. A transaction's type and input follow from its number, and each client takes
 * the next number, so the work is the same for any number of clients.
 */
public record Workload(Scale scale, int transactions, int clients) {
    public static final int MAX_CLIENTS = 100;

    /** A client does autovacuum's job this often, so that the trace does not depend on the clock. */
    private static final int VACUUM_EVERY = 2000;

    private static final int MAX_ATTEMPTS = 100;
    private static final String DEADLOCK = "40P01";

    /**
     * Small tables would be read without their indexes, and a stock's lookup may be made a scan of the warehouse when
     * the database is shrunk. Deadlocks are expected, since an order's items come in any order.
     */
    private static final String SETTINGS = "SET enable_seqscan = off; SET enable_hashjoin = off;"
            + " SET enable_mergejoin = off; SET max_parallel_workers_per_gather = 0; SET jit = off;"
            + " SET deadlock_timeout = '50ms'";

    /** With its share of each hundred: the least that clause 5.2.3 allows, and the rest for New-Order. */
    private enum Type {
        NEW_ORDER(45),
        PAYMENT(43),
        ORDER_STATUS(4),
        DELIVERY(4),
        STOCK_LEVEL(4);

        final int cards;

        Type(int cards) {
            this.cards = cards;
        }
    }

    private static final List<Type> DECK = Stream.of(Type.values())
            .flatMap(type -> Collections.nCopies(type.cards, type).stream())
            .toList();

    /** Opens a client's connection. */
    public interface Server {
        Connection connect() throws SQLException;
    }

    public Workload {
        BadInputException.requireWithin("--transactions", transactions, 1, Integer.MAX_VALUE);
        BadInputException.requireWithin("--clients", clients, 1, MAX_CLIENTS);
    }

    /** Tells {@code progress}, on any thread, the number of each transaction that ends. */
    public void run(Server server, LongConsumer progress) {
        AtomicLong next = new AtomicLong();
        Workers.run(clients, client -> serve(server, next, progress), () -> next.set(transactions));
    }

    private void serve(Server server, AtomicLong next, LongConsumer progress) {
        try (Connection connection = server.connect()) {
            Session session = new Session(connection);
            session.execute(SETTINGS);
            for (long number = next.getAndIncrement(); number < transactions; number = next.getAndIncrement()) {
                if (number > 0 && number % VACUUM_EVERY == 0) {
                    connection.setAutoCommit(true);
                    session.execute("VACUUM (INDEX_CLEANUP ON, TRUNCATE OFF)");
                }
                connection.setAutoCommit(false);
                complete(connection, session, number);
                progress.accept(number);
            }
        } catch (SQLException e) {
            throw new FailureException("a TPC-C client failed: " + e.getMessage(), e);
        }
    }

    private void complete(Connection connection, Session session, long number) throws SQLException {
        // Each hundred transactions are one shuffled deck, as in clause 5.2.4.2.
        Type type = new Dice(scale, Long.MIN_VALUE + number / DECK.size())
                .shuffled(DECK)
                .get((int) (number % DECK.size()));
        for (int attempt = 1; ; attempt++) {
            try {
                if (attempt(type, new Transactions(session, scale, new Dice(scale, number)))) {
                    connection.commit();
                } else {
                    connection.rollback();
                }
                return;
            } catch (SQLException e) {
                if (!DEADLOCK.equals(e.getSQLState()) || attempt == MAX_ATTEMPTS) {
                    throw e;
                }
                connection.rollback();
            }
        }
    }

    /** Returns whether to commit. */
    private static boolean attempt(Type type, Transactions terminal) throws SQLException {
        switch (type) {
            case NEW_ORDER -> {
                return terminal.newOrder();
            }
            case PAYMENT -> terminal.payment();
            case ORDER_STATUS -> terminal.orderStatus();
            case DELIVERY -> terminal.delivery();
            case STOCK_LEVEL -> terminal.stockLevel();
        }
        return true;
    }
}
