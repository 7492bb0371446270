package io.piotree.jmh.tables;

import io.piotree.Durability;
import io.piotree.PioStore;
import io.piotree.StoreOptions;
import io.piotree.jmh.store.PioAdapter;
import io.piotree.jmh.store.Store;
import io.piotree.jmh.system.Processes;
import io.piotree.jmh.workload.Client;
import io.piotree.jmh.workload.Dataset;
import io.piotree.jmh.workload.Versions;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A store that one child JVM overwrites until it is killed, and another then opens and checks.
 *
 * <p>The writes are one endless sequence, so their count says what every entry must hold. The writer keeps the count
 * of those acknowledged in a mapped file, which outlives it and costs it no system call.
 */
final class KilledStore {
    private static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final Pattern OPENED = Pattern.compile("opened in (\\d+) ns");

    private final Path root;
    private final Path directory;
    private final Dataset data;
    private final ByteBuffer count;

    KilledStore(Path root, int entries) throws IOException {
        this.root = root;
        directory = root.resolve("store");
        data = data(entries);
        try (FileChannel file = FileChannel.open(
                root.resolve("acknowledged"),
                StandardOpenOption.CREATE,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE)) {
            count = file.map(FileChannel.MapMode.READ_WRITE, 0, Long.BYTES);
        }
    }

    static Dataset data(int entries) {
        return new Dataset(entries, 16, 100);
    }

    /** The children start here, with "write" or "check", the root and the number of entries. */
    public static void main(String[] arguments) throws IOException {
        KilledStore store = new KilledStore(Path.of(arguments[1]), Integer.parseInt(arguments[2]));
        if (arguments[0].equals("write")) {
            store.writeUntilKilled();
        } else {
            System.out.println("opened in " + store.openAndCheck() + " ns");
        }
    }

    void bulkLoad() {
        try (Store store = new PioAdapter(directory, open())) {
            client(store).bulkLoad();
        }
    }

    void killWriterAfter(long writes, List<String> flags) throws IOException {
        long target = acknowledged() + writes;
        Path output = root.resolve("writer.txt");
        Process writer = child("write", flags)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        while (writer.isAlive() && acknowledged() < target) {
            LockSupport.parkNanos(5_000_000);
        }
        if (!writer.isAlive()) {
            throw new IllegalStateException("the writer ended by itself:\n" + Files.readString(output));
        }
        // SIGKILL, on Linux.
        Processes.await(writer.destroyForcibly());
    }

    /** In seconds. It includes loading the store's classes, as a restarted service would. */
    double timeOpenInNewJvm(List<String> flags) {
        String output = Processes.output("the check after a kill", child("check", flags));
        Matcher opened = OPENED.matcher(output);
        if (!opened.find()) {
            throw new IllegalStateException("the check after a kill gave no time:\n" + output);
        }
        return Long.parseLong(opened.group(1)) / 1e9;
    }

    private ProcessBuilder child(String role, List<String> flags) {
        return Processes.java(flags, KilledStore.class, List.of(role, root.toString(), String.valueOf(data.entries())));
    }

    private void writeUntilKilled() {
        ProcessHandle parent = ProcessHandle.current().parent().orElseThrow();
        try (Store store = new PioAdapter(directory, open())) {
            Client client = client(store);
            // An orphan would write for ever.
            while (parent.isAlive()) {
                for (int i = 0; i < 100_000; i++) {
                    writeNext(client);
                }
            }
        }
    }

    private long openAndCheck() {
        long start = System.nanoTime();
        PioStore opened = open();
        long nanos = System.nanoTime() - start;
        try (Store store = new PioAdapter(directory, opened)) {
            Client client = client(store);
            // The write in flight at the kill may or may not have landed. Doing it again settles that.
            writeNext(client);
            client.scanAll();
        }
        return nanos;
    }

    private PioStore open() {
        return PioStore.open(directory, StoreOptions.defaults().withDurability(Durability.BUFFERED));
    }

    /** A client that expects every acknowledged write. */
    private Client client(Store store) {
        Versions versions = new Versions(data);
        for (long write = 0, end = acknowledged(); write < end; write++) {
            versions.advance(rankOf(write));
        }
        return new Client(store, data, versions);
    }

    private void writeNext(Client client) {
        long write = acknowledged();
        client.overwrite(rankOf(write));
        LONGS.setRelease(count, 0, write + 1);
    }

    private int rankOf(long write) {
        return data.shuffled((int) (write % data.entries()));
    }

    private long acknowledged() {
        return (long) LONGS.getAcquire(count, 0);
    }
}
