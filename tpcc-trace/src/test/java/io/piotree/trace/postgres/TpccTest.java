package io.piotree.trace.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.trace.tpcc.Consistency;
import io.piotree.trace.tpcc.Population;
import io.piotree.trace.tpcc.Scale;
import io.piotree.trace.tpcc.Workload;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class TpccTest extends ServerTest {
    private static final Scale SMALL = new Scale(2, 50);

    @Test
    void oneClientsTraceReturnsTheVeryEntriesThatTheServerDid() throws Exception {
        Population.load(connection, SMALL);
        assertThat(number("SELECT count(*) FROM stock")).isEqualTo(2 * 2000);
        assertThat(number("SELECT count(DISTINCT (o_w_id, o_d_id, o_c_id)) FROM orders"))
                .isEqualTo(2 * 10 * 60);
        assertThat(number("SELECT count(*) FROM new_order")).isEqualTo(2 * 10 * 18);

        Path logs = cluster.record(() -> new Workload(SMALL, 2100, 1).run(cluster::connect, done -> {}));

        assertExact(logs);
        Consistency.check(connection);
        assertThat(number("SELECT count(*) - 1200 FROM history")).isEqualTo(21 * 43);
        assertThat(number("SELECT count(*) - 1200 FROM orders"))
                .as("1% roll back")
                .isBetween(21 * 45 - 20, 21 * 45 - 1);
        assertThat(number("SELECT count(o_carrier_id) - 2 * 10 * 42 FROM orders"))
                .isEqualTo(21 * 4 * 10);
        assertThat(number("SELECT count(*) FROM history WHERE h_w_id <> h_c_w_id"))
                .as("15% are remote")
                .isBetween(100, 170);
    }

    @Test
    void eachConsistencyConditionCanFail() throws Exception {
        Population.load(connection, SMALL);
        List<String> damage = List.of(
                "UPDATE district SET d_ytd = d_ytd + 0.01 WHERE d_w_id = 2 AND d_id = 3",
                "DELETE FROM new_order WHERE no_w_id = 2 AND no_o_id = 60",
                "DELETE FROM new_order WHERE no_w_id = 2 AND no_o_id = 50",
                "DELETE FROM order_line WHERE ol_w_id = 2 AND ol_o_id = 1 AND ol_number = 1");
        connection.setAutoCommit(false);
        for (String statement : damage) {
            Consistency.check(connection);
            sql(statement);

            assertThatThrownBy(() -> Consistency.check(connection))
                    .hasMessageContaining(
                            "condition " + (damage.indexOf(statement) + 1) + " does not hold in warehouse 2");
            connection.rollback();
        }
    }
}
