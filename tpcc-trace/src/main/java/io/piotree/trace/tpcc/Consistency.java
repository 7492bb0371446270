package io.piotree.trace.tpcc;

import io.piotree.trace.support.FailureException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Consistency conditions 1 to 4, of clause 3.3.2. */
public final class Consistency {
    private static final String NEW_ORDERS = " FROM new_order WHERE no_w_id = d_w_id AND no_d_id = d_id)";
    private static final String ORDERS = " FROM orders WHERE o_w_id = d_w_id AND o_d_id = d_id)";
    private static final String DISTRICTS_WHERE = "SELECT d_w_id FROM district WHERE ";

    /** Each finds the warehouses that break it. A comparison with NULL excuses a district that has no new orders. */
    private static final List<String> BREACHES = List.of(
            "SELECT w_id FROM warehouse"
                    + " WHERE w_ytd IS DISTINCT FROM (SELECT sum(d_ytd) FROM district WHERE d_w_id = w_id)",
            DISTRICTS_WHERE + "d_next_o_id - 1 IS DISTINCT FROM (SELECT max(o_id)" + ORDERS
                    + " OR d_next_o_id - 1 <> (SELECT max(no_o_id)" + NEW_ORDERS,
            DISTRICTS_WHERE + "(SELECT max(no_o_id) - min(no_o_id) + 1 <> count(*)" + NEW_ORDERS,
            DISTRICTS_WHERE + "(SELECT sum(o_ol_cnt)" + ORDERS
                    + " IS DISTINCT FROM (SELECT count(*) FROM order_line WHERE ol_w_id = d_w_id AND ol_d_id = d_id)");

    private Consistency() {}

    /** Fails with the first that does not hold. */
    public static void check(Connection connection) throws SQLException {
        Session session = new Session(connection);
        for (int i = 0; i < BREACHES.size(); i++) {
            List<Session.Tuple> breaches = session.query(BREACHES.get(i));
            if (!breaches.isEmpty()) {
                throw new FailureException("TPC-C's consistency condition " + (i + 1) + " does not hold in warehouse "
                        + breaches.get(0).integer(0));
            }
        }
    }
}
