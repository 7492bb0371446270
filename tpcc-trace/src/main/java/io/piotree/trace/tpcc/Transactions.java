package io.piotree.trace.tpcc;

import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The five transactions, for one home warehouse. Each reads all that its terminal would show. */
final class Transactions {
    private static final String THE_CUSTOMER = " WHERE c_w_id = ? AND c_d_id = ? AND c_id = ?";
    private static final String THE_DISTRICT = " WHERE d_w_id = ? AND d_id = ?";
    private static final String THE_STOCK = " WHERE s_w_id = ? AND s_i_id = ?";
    private static final String ITS_LINES = " WHERE ol_w_id = ? AND ol_d_id = ? AND ol_o_id = ?";

    private final Session sql;
    private final Scale scale;
    private final Dice dice;
    private final int w;

    private record Line(int number, int item, int supplier, int quantity) {}

    Transactions(Session sql, Scale scale, Dice dice) {
        this.sql = sql;
        this.scale = scale;
        this.dice = dice;
        this.w = dice.between(1, scale.warehouses());
    }

    /** Clause 2.4. Returns false for the one in a hundred that names an unused item, and must roll back. */
    boolean newOrder() throws SQLException {
        int d = dice.district();
        int c = dice.customer();
        List<Line> lines = lines();
        sql.one("SELECT w_tax FROM warehouse WHERE w_id = ?", w);
        int o = sql.one("SELECT d_next_o_id, d_tax FROM district" + THE_DISTRICT + " FOR UPDATE", w, d)
                .integer(0);
        sql.change("UPDATE district SET d_next_o_id = d_next_o_id + 1" + THE_DISTRICT, w, d);
        sql.one("SELECT c_discount, c_last, c_credit FROM customer" + THE_CUSTOMER, w, d, c);
        int allLocal = lines.stream().allMatch(line -> line.supplier() == w) ? 1 : 0;
        sql.change("INSERT INTO orders VALUES (?, ?, ?, ?, now(), NULL, ?, ?)", w, d, o, c, lines.size(), allLocal);
        sql.change("INSERT INTO new_order VALUES (?, ?, ?)", w, d, o);
        for (Line line : lines) {
            List<Session.Tuple> item =
                    sql.query("SELECT i_price, i_name, i_data FROM item WHERE i_id = ?", line.item());
            if (item.isEmpty()) {
                return false;
            }
            supply(d, o, line, item.get(0).decimal(0));
        }
        return true;
    }

    private List<Line> lines() {
        int count = dice.between(5, 15);
        boolean invalid = dice.percent(1);
        List<Line> lines = new ArrayList<>();
        for (int number = 1; number <= count; number++) {
            int item = invalid && number == count ? scale.items() + 1 : dice.item();
            lines.add(new Line(number, item, dice.percent(1) ? dice.remoteFrom(w) : w, dice.between(1, 10)));
        }
        return lines;
    }

    private void supply(int d, int o, Line line, BigDecimal price) throws SQLException {
        String info = (d < 10 ? "s_dist_0" : "s_dist_") + d;
        Session.Tuple stock = sql.one(
                "SELECT s_quantity, " + info + ", s_data FROM stock" + THE_STOCK + " FOR UPDATE",
                line.supplier(),
                line.item());
        int left = stock.integer(0) - line.quantity();
        int remote = line.supplier() == w ? 0 : 1;
        sql.change(
                "UPDATE stock SET s_quantity = ?, s_ytd = s_ytd + ?, s_order_cnt = s_order_cnt + 1,"
                        + " s_remote_cnt = s_remote_cnt + ?" + THE_STOCK,
                left >= 10 ? left : left + 91,
                line.quantity(),
                remote,
                line.supplier(),
                line.item());
        BigDecimal amount = price.multiply(BigDecimal.valueOf(line.quantity()));
        sql.change(
                "INSERT INTO order_line VALUES (?, ?, ?, ?, ?, ?, NULL, ?, ?, ?)",
                w,
                d,
                o,
                line.number(),
                line.item(),
                line.supplier(),
                line.quantity(),
                amount,
                stock.get(1));
    }

    /** Clause 2.5. */
    void payment() throws SQLException {
        int d = dice.district();
        boolean local = dice.percent(85);
        int cw = local ? w : dice.remoteFrom(w);
        int cd = local ? d : dice.district();
        BigDecimal amount = dice.decimal(100, 500_000, 2);
        Session.Tuple warehouse = sql.one(
                "UPDATE warehouse SET w_ytd = w_ytd + ? WHERE w_id = ?"
                        + " RETURNING w_name, w_street_1, w_street_2, w_city, w_state, w_zip",
                amount,
                w);
        Session.Tuple district = sql.one(
                "UPDATE district SET d_ytd = d_ytd + ?" + THE_DISTRICT
                        + " RETURNING d_name, d_street_1, d_street_2, d_city, d_state, d_zip",
                amount,
                w,
                d);
        int c = chooseCustomer(cw, cd);
        Session.Tuple customer = sql.one(
                "SELECT c_credit, c_first, c_middle, c_last, c_street_1, c_street_2, c_city, c_state, c_zip, c_phone,"
                        + " c_since, c_credit_lim, c_discount, c_balance FROM customer" + THE_CUSTOMER + " FOR UPDATE",
                cw,
                cd,
                c);
        String remark =
                customer.get(0).equals("BC") ? c + " " + cd + " " + cw + " " + d + " " + w + " " + amount + " " : "";
        sql.change(
                "UPDATE customer SET c_balance = c_balance - ?, c_ytd_payment = c_ytd_payment + ?,"
                        + " c_payment_cnt = c_payment_cnt + 1, c_data = left(? || c_data, 500)" + THE_CUSTOMER,
                amount,
                amount,
                remark,
                cw,
                cd,
                c);
        sql.change(
                "INSERT INTO history VALUES (?, ?, ?, ?, ?, now(), ?, ?)",
                cw,
                cd,
                c,
                w,
                d,
                amount,
                warehouse.get(0) + "    " + district.get(0));
    }

    /** Clause 2.6. */
    void orderStatus() throws SQLException {
        int d = dice.district();
        int c = chooseCustomer(w, d);
        sql.one("SELECT c_balance, c_first, c_middle, c_last FROM customer" + THE_CUSTOMER, w, d, c);
        Session.Tuple order = sql.one(
                "SELECT o_id, o_entry_d, o_carrier_id FROM orders WHERE o_w_id = ? AND o_d_id = ? AND o_c_id = ?"
                        + " ORDER BY o_id DESC LIMIT 1",
                w,
                d,
                c);
        sql.query(
                "SELECT ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_delivery_d FROM order_line" + ITS_LINES,
                w,
                d,
                order.integer(0));
    }

    /** Clause 2.7. A district with no new order is passed over. */
    void delivery() throws SQLException {
        int carrier = dice.between(1, 10);
        for (int d = 1; d <= Scale.DISTRICTS; d++) {
            List<Session.Tuple> oldest = sql.query(
                    "SELECT no_o_id FROM new_order WHERE no_w_id = ? AND no_d_id = ?"
                            + " ORDER BY no_o_id LIMIT 1 FOR UPDATE",
                    w,
                    d);
            if (!oldest.isEmpty()) {
                deliver(d, oldest.get(0).integer(0), carrier);
            }
        }
    }

    private void deliver(int d, int o, int carrier) throws SQLException {
        sql.change("DELETE FROM new_order WHERE no_w_id = ? AND no_d_id = ? AND no_o_id = ?", w, d, o);
        Session.Tuple order = sql.one(
                "UPDATE orders SET o_carrier_id = ? WHERE o_w_id = ? AND o_d_id = ? AND o_id = ? RETURNING o_c_id",
                carrier,
                w,
                d,
                o);
        BigDecimal total = sql
                .query("UPDATE order_line SET ol_delivery_d = now()" + ITS_LINES + " RETURNING ol_amount", w, d, o)
                .stream()
                .map(line -> line.decimal(0))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
        sql.change(
                "UPDATE customer SET c_balance = c_balance + ?, c_delivery_cnt = c_delivery_cnt + 1" + THE_CUSTOMER,
                total,
                w,
                d,
                order.integer(0));
    }

    /** Clause 2.8. */
    void stockLevel() throws SQLException {
        int d = dice.district();
        int next =
                sql.one("SELECT d_next_o_id FROM district" + THE_DISTRICT, w, d).integer(0);
        sql.one(
                "SELECT count(DISTINCT s_i_id) FROM order_line JOIN stock ON s_w_id = ol_w_id AND s_i_id = ol_i_id"
                        + " WHERE ol_w_id = ? AND ol_d_id = ? AND ol_o_id >= ? AND ol_o_id < ? AND s_quantity < ?",
                w,
                d,
                next - 20,
                next,
                dice.between(10, 20));
    }

    /** Six times in ten, the middle one of those with some last name. */
    private int chooseCustomer(int cw, int cd) throws SQLException {
        if (!dice.percent(60)) {
            return dice.customer();
        }
        List<Session.Tuple> namesakes = sql.query(
                "SELECT c_id FROM customer WHERE c_w_id = ? AND c_d_id = ? AND c_last = ? ORDER BY c_first",
                cw,
                cd,
                dice.lastNameToFind());
        return namesakes.get((namesakes.size() - 1) / 2).integer(0);
    }
}
