package io.piotree;

import static io.piotree.Fixtures.key;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.piotree.engine.admin.Salvage;
import io.piotree.engine.version.TreeRules;
import io.piotree.entry.History;
import io.piotree.io.Backend;
import io.piotree.io.Machine;
import io.piotree.io.local.LocalDisk;
import io.piotree.io.os.OffHeap;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a store took is given back: its buffers when it closes, and all else soon after. */
@Timeout(300)
class ReleaseTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noBufferIsLeftToTheCollector(boolean withJna) throws Exception {
        assumeTrue(!withJna || Machine.hasSystemCalls());
        List<String> options = new ArrayList<>(withJna ? List.of() : ChildJvm.NO_JNA);
        // A collector that never collects.
        options.addAll(List.of("-XX:-UseSerialGC", "-XX:+UnlockExperimentalVMOptions", "-XX:+UseEpsilonGC"));
        options.addAll(List.of("-Xmx512m", "-Xlog:disable"));
        try (ChildJvm child = new ChildJvm(options, Rounds.class, directory)) {
            assertThat(child.finish())
                    .isEqualTo((withJna ? "mapped" : "direct") + " while open, and 0 more each round");
        }
    }

    @Test
    void anApplicationThatIsRedeployedLeavesNothingBehind() throws Exception {
        assumeTrue(Machine.hasSystemCalls());
        List<Object> arguments = new ArrayList<>(List.of(directory.resolve("store")));
        for (IoBackend backend : IoBackend.values()) {
            if (RealFiles.isAvailable(backend)) {
                arguments.add(backend);
            }
        }
        try (ChildJvm child = new ChildJvm(List.of(), Server.class, arguments.toArray())) {
            assertThat(child.finish()).endsWith("left: []");
        }
    }

    /** Does everything that takes a buffer, a few times over, and counts the bytes that are then held. */
    static final class Rounds {
        private static final StoreOptions OPTIONS = Fixtures.SMALL.withBackend(IoBackend.PORTABLE);

        public static void main(String[] args) throws Exception {
            MemoryBudget shared = MemoryBudget.of(16 << 20);
            String kind;
            PioStore first = PioStore.open(Path.of(args[0], "first"), OPTIONS);
            try (first) {
                kind = OffHeap.mapped() > 0 ? "mapped" : "direct";
            }
            round(Path.of(args[0], "0"), shared);
            long direct = OffHeap.direct();
            round(Path.of(args[0], "1"), shared);
            System.out.println(kind + " while open, and " + (OffHeap.total() - direct) + " more each round");
            assertThat(shared.usedBytes()).isZero();
        }

        private static void round(Path root, MemoryBudget shared) throws IOException {
            Path directory = root.resolve("store");
            try (PioStore store = PioStore.open(directory, OPTIONS.withMemoryBudget(shared));
                    PioStore other = PioStore.open(root.resolve("other"), OPTIONS.withMemoryBudget(shared))) {
                Fixtures.load(store.tree("t"), 5000, 100);
                other.tree("t").put(key(1), new byte[20_000]);
                assertThat(store.tree("t").scan(KeyRange.all()).next()).isTrue();
                store.verify();
                store.backup(root.resolve("backup"));
            }
            PioStore.open(root.resolve("tuned"), OPTIONS.withTuning(0.5, 1000, 100))
                    .close();
            Salvage.read(LocalDisk.readOnly(directory, Backend.PORTABLE), null, new Ignored());
            // Each file fails the open at a later step.
            for (String name : List.of("flush-log", "redo-log", "checkpoint-b")) {
                Files.delete(directory.resolve("piotree." + name));
                assertThatThrownBy(() -> PioStore.open(directory, OPTIONS)).isInstanceOf(CorruptionException.class);
            }
            Files.write(directory.resolve(Fixtures.DATA), new byte[4096]);
            assertThatThrownBy(() -> PioStore.open(directory, OPTIONS)).isInstanceOf(CorruptionException.class);
        }
    }

    private static final class Ignored implements Salvage.Listener {
        @Override
        public void tree(String name, TreeRules rules) {}

        @Override
        public void entry(byte[] key, History value) {}

        @Override
        public void lost(byte[] low, byte[] high, String cause) {}

        @Override
        public void warning(String message) {}
    }

    /** Deploys once for each backend, and prints what is left when nothing is, or when it has waited long enough. */
    static final class Server {
        public static void main(String[] args) throws Exception {
            Map<String, WeakReference<ClassLoader>> loaders = new TreeMap<>();
            for (String backend : List.of(args).subList(1, args.length)) {
                loaders.put(backend, deploy(args[0], backend));
            }
            assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> !thread.getName().startsWith("piotree-"))
                    .as("threads that others share")
                    .noneMatch(thread -> thread.getContextClassLoader() instanceof URLClassLoader);
            // JNA's own thread stays for half a minute.
            for (int seconds = 0; seconds < 120 && !left(loaders, args[0]).isEmpty(); seconds++) {
                Thread.sleep(1000);
                System.gc();
            }
            System.out.println("left: " + left(loaders, args[0]));
        }

        private static WeakReference<ClassLoader> deploy(String directory, String backend) throws Exception {
            try (URLClassLoader loader = Application.newLoader()) {
                Thread.currentThread().setContextClassLoader(loader);
                Application.call(loader, Server.class, "serve", directory, backend);
                return new WeakReference<>(loader);
            } finally {
                Thread.currentThread().setContextClassLoader(null);
            }
        }

        static void serve(String directory, String backend) {
            StoreOptions options =
                    StoreOptions.defaults().withMemoryBudget(1 << 20).withDurability(Durability.BUFFERED);
            try (PioStore store = PioStore.open(Path.of(directory), options.withBackend(IoBackend.valueOf(backend)))) {
                PioTree tree = store.tree("t");
                for (int i = 0; i < 2000; i++) {
                    tree.put(Integer.toString(i).getBytes(UTF_8), new byte[2000]);
                    tree.getAsync(new byte[1]).join();
                }
                tree.put(new byte[1], new byte[20_000]);
                store.checkpoint();
                tree.getAll(List.of(new byte[] {'1'}, new byte[] {'2'}));
                store.verify();
                store.backup(Path.of(directory + " " + backend));
                store.dropTree("t");
                store.compact();
            }
        }

        private static List<String> left(Map<String, WeakReference<ClassLoader>> loaders, String directory)
                throws IOException {
            List<String> left = new ArrayList<>();
            loaders.forEach((backend, loader) -> left.add(loader.get() == null ? "" : "the loader for " + backend));
            Thread.getAllStackTraces().keySet().forEach(thread -> left.add(thread.getName()));
            left.addAll(Files.readAllLines(Path.of("/proc/self/maps")));
            for (Path descriptor : RealFiles.list(Path.of("/proc/self/fd"))) {
                try {
                    left.add(Files.readSymbolicLink(descriptor).toString());
                } catch (IOException closedMeanwhile) {
                    // The listing's own is one.
                }
            }
            Pattern ours = Pattern.compile(
                    "^the loader|^piotree-|^JNA|\\[(io_uring|aio|eventfd)]|" + Pattern.quote(directory));
            return left.stream().filter(ours.asPredicate()).toList();
        }
    }
}
