package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.number;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;

/** A tree that all writers fight over. Transactions move sums between its accounts, and count themselves. */
final class Ledger {
    private static final String NAME = "ledger";
    private static final int ACCOUNTS = 40;
    private static final byte[] COUNT = key(ACCOUNTS);

    private Ledger() {}

    /** Returns false after a conflict. */
    static boolean transfer(PioStore store, SplittableRandom random) {
        PioTree tree = store.tree(NAME);
        long amount = 1L + random.nextInt(1000);
        try (Transaction transaction = store.begin()) {
            for (long change : List.of(-amount, amount)) {
                add(transaction, tree, key(random.nextInt(ACCOUNTS)), change);
            }
            add(transaction, tree, COUNT, 1);
            transaction.commit();
            return true;
        } catch (ConflictException e) {
            return false;
        }
    }

    /** Checks that the accounts balance, and returns how many transfers they show. */
    static long audit(Snapshot snapshot) {
        NavigableMap<byte[], byte[]> entries = Fixtures.contents(snapshot.tree(NAME));
        assertThat(entries.headMap(COUNT).values().stream()
                        .mapToLong(Fixtures::number)
                        .sum())
                .as("the ledger's sum")
                .isZero();
        return entries.containsKey(COUNT) ? number(entries.get(COUNT)) : 0;
    }

    private static void add(Transaction transaction, PioTree tree, byte[] key, long change) {
        byte[] old = transaction.get(tree, key);
        transaction.put(tree, key, key((old == null ? 0 : number(old)) + change));
    }
}
