package io.piotree.jmh.micro;

import io.piotree.IoBackend;
import io.piotree.baselines.IndexKind;
import io.piotree.baselines.IndexOptions;
import io.piotree.baselines.IndexStore;
import io.piotree.jmh.system.Processes;
import io.piotree.jmh.system.Scratch;
import io.piotree.jmh.workload.Dataset;
import io.piotree.jmh.workload.IndexClient;
import java.nio.file.Path;
import java.util.Locale;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** One thread's calls on each of the paper's five indexes, bulk loaded with entries of 8 + 8 bytes. */
@State(Scope.Thread)
@BenchmarkMode(Mode.Throughput)
@Fork(value = 1, jvmArgsPrepend = Processes.NATIVE_ACCESS)
@Warmup(iterations = 2, time = 2)
@Measurement(iterations = 5, time = 2)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class IndexBenchmark {
    @Param({"pio", "btree", "blink", "bftl", "fdtree"})
    public String index;

    @Param("10000000")
    public int entries;

    @Param("4")
    public int budgetMiB;

    @Param("4096")
    public int nodeSize;

    @Param("32")
    public int k;

    @Param("3")
    public int c;

    private Scratch scratch;
    private IndexStore store;
    private IndexClient client;

    @Setup
    public void load() {
        IndexKind kind = IndexKind.valueOf(index.toUpperCase(Locale.ROOT));
        IndexOptions options = IndexOptions.of((long) budgetMiB << 20, IoBackend.AUTO)
                .withNodeSize(nodeSize)
                .withK(k)
                .withC(c);
        scratch = new Scratch(Path.of(System.getProperty("java.io.tmpdir")), "piotree-jmh");
        store = kind.open(scratch.path(), options);
        client = new IndexClient(store.index("entries"), new Dataset(entries, Long.BYTES, Long.BYTES));
        client.load();
    }

    @Benchmark
    public void search() {
        client.search();
    }

    /** Flushes and merges run as it goes, but what is left at the end is not timed. */
    @Benchmark
    public void insert() {
        client.insert();
    }

    @Benchmark
    public void halfAndHalf() {
        client.insertOrSearch(50);
    }

    @Benchmark
    public void range100() {
        client.range(100);
    }

    @Benchmark
    public void range10000() {
        client.range(10_000);
    }

    @TearDown
    public void checkAndClose() {
        try {
            client.checkInserts();
        } finally {
            store.close();
            scratch.close();
        }
    }
}
