package io.piotree.trace.tpcc;

import io.piotree.trace.support.BadInputException;

/**
 * The size of the database.
 *
 * @param shrink 1 for the specification's sizes; otherwise items, customers and orders are this many times fewer
 */
public record Scale(int warehouses, int shrink) {
    public static final int MAX_WAREHOUSES = 1000;
    public static final int MAX_SHRINK = 100;

    static final int DISTRICTS = 10;

    public Scale {
        BadInputException.requireWithin("--warehouses", warehouses, 1, MAX_WAREHOUSES);
        BadInputException.requireWithin("--shrink", shrink, 1, MAX_SHRINK);
    }

    int items() {
        return 100_000 / shrink;
    }

    /** In each district. It starts with as many orders. */
    int customers() {
        return 3000 / shrink;
    }

    int lastNames() {
        return 1000 / shrink;
    }

    /** In each district, the orders up to this one start as delivered. */
    int delivered() {
        return 2100 / shrink;
    }
}
