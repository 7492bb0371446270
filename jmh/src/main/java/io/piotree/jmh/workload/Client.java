package io.piotree.jmh.workload;

import io.piotree.jmh.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One thread's use of a store that holds a {@link Dataset}. It checks every byte of every answer, and throws
 * {@link WrongAnswerException} at the first that is wrong. It allocates nothing for each entry.
 */
public final class Client {
    /** The keys in one getAll. */
    public static final int BATCH = 256;

    private final Store store;
    private final Dataset data;
    private final Versions versions;
    private final byte[] key;
    private final byte[] value;
    private final List<byte[]> batchKeys = new ArrayList<>();
    private final int[] batchRanks = new int[BATCH];
    private final Store.Visitor scanCheck = this::checkScanned;
    private int nextScanned;

    public Client(Store store, Dataset data, Versions versions) {
        this.store = store;
        this.data = data;
        this.versions = versions;
        key = data.newKey();
        value = data.newValue();
        for (int i = 0; i < BATCH; i++) {
            batchKeys.add(data.newKey());
        }
    }

    /** Puts the entry as the versions have it. */
    public void put(int rank) {
        store.put(data.key(rank, key), data.value(rank, versions.of(rank), value));
    }

    /** Puts every entry, in random order. */
    public void putAll() {
        for (int index = 0; index < data.entries(); index++) {
            put(data.shuffled(index));
        }
    }

    /** Gives the entry a new value, which later reads must return. */
    public void overwrite(int rank) {
        store.put(data.key(rank, key), data.value(rank, versions.advance(rank), value));
    }

    public void bulkLoad() {
        store.bulkLoad(loader -> {
            for (int rank = 0; rank < data.entries(); rank++) {
                loader.visit(data.key(rank, key), data.value(rank, versions.of(rank), value));
            }
        });
    }

    public void get(int rank) {
        check("get", rank, store.get(data.key(rank, key)));
    }

    /** Starts a get, and returns what waits for it and checks it. */
    public Runnable startGet(int rank) {
        CompletableFuture<byte @Nullable []> found = store.getAsync(data.key(rank, key));
        return () -> check("getAsync", rank, found.join());
    }

    public void getAbsent(int nearRank) {
        if (store.get(data.absentKey(nearRank, key)) != null) {
            throw new WrongAnswerException("get found a key that was never put, near entry " + nearRank);
        }
    }

    /** One getAll of up to {@link #BATCH} keys, whose ranks come from their places in it. Returns the count. */
    public int getAll(int count, IntUnaryOperator ranks) {
        for (int i = 0; i < count; i++) {
            batchRanks[i] = ranks.applyAsInt(i);
            data.key(batchRanks[i], batchKeys.get(i));
        }
        List<byte @Nullable []> values = store.getAll(count == BATCH ? batchKeys : batchKeys.subList(0, count));
        if (values.size() != count) {
            throw new WrongAnswerException("getAll of " + count + " keys gave " + values.size() + " values");
        }
        for (int i = 0; i < count; i++) {
            check("getAll", batchRanks[i], values.get(i));
        }
        return count;
    }

    /** One getAll of uniformly random keys. Returns the count. */
    public int getAll(SplittableRandom random) {
        return getAll(BATCH, place -> random.nextInt(data.entries()));
    }

    /** Scans from a random entry that has enough after it. Returns the count. */
    public int scan(SplittableRandom random, int length) {
        return scan(random.nextInt(Math.max(1, data.entries() - length + 1)), length);
    }

    /** Scans to the end of the store, so an entry too many is caught too. Returns the count. */
    public int scanAll() {
        return scan(0, Integer.MAX_VALUE);
    }

    private int scan(int from, int limit) {
        nextScanned = from;
        store.scan(data.key(from, key), limit, scanCheck);
        int expected = Math.min(limit, data.entries() - from);
        if (nextScanned - from != expected) {
            throw new WrongAnswerException(
                    "a scan from entry " + from + " gave " + (nextScanned - from) + " entries, not " + expected);
        }
        return expected;
    }

    private void checkScanned(byte[] foundKey, byte[] foundValue) {
        int rank = nextScanned++;
        if (rank >= data.entries() || !data.isEntry(rank, versions.of(rank), foundKey, foundValue)) {
            throw new WrongAnswerException("a scan gave the wrong key or value in place of entry " + rank);
        }
    }

    private void check(String call, int rank, byte @Nullable [] found) {
        if (found == null || !data.isValue(rank, versions.of(rank), found)) {
            throw new WrongAnswerException(
                    call + " gave " + (found == null ? "no" : "the wrong") + " value for entry " + rank);
        }
    }
}
