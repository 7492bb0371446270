package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.number;
import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import io.piotree.sim.SimulatedDisk;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.jetbrains.lincheck.datastructures.StressOptions;
import org.jetbrains.lincheck.datastructures.Validate;
import org.junit.jupiter.api.Test;

/**
 * Every call on a tree takes effect at one moment, as a call on a sorted map would. Lincheck seeks an exception.
 *
 * <p>It runs alone, after the other tests: Lincheck rewrites the classes of its JVM, and its threads wait by yielding,
 * which takes fifteen times as long beside a busy process.
 */
public class LincheckIT {
    private static final int EFFORT = Integer.getInteger("effort", 1);
    /** Lincheck rewrites classes as a run meets them, and on a slow machine would take that for a hang. */
    private static final long HANG_MILLIS = 300_000;

    @Test
    void onThreadsThatRunFreely() {
        new StressOptions()
                .threads(3)
                .actorsPerThread(3)
                .iterations(30 * EFFORT)
                .invocationsPerIteration(100)
                .sequentialSpecification(Model.class)
                .check(Calls.class);
    }

    @Test
    void inInterleavingsOfSingleMemoryAccesses() {
        new ModelCheckingOptions()
                .threads(2)
                .actorsPerThread(2)
                .iterations(10 * EFFORT)
                .invocationsPerIteration(30)
                .loopBound(100_000)
                .invocationTimeout$lincheck(HANG_MILLIS)
                .addGuarantee(
                        forClasses(LincheckIT::isBelowTheEngine).allMethods().treatAsAtomic())
                .sequentialSpecification(Model.class)
                .check(Calls.class);
    }

    /** Lincheck cannot follow their views of arrays, and would spend its time on loops over bytes. */
    private static boolean isBelowTheEngine(String className) {
        return className.matches("io\\.piotree\\.(entry|io|sim|recovery|storage|tree|compress)\\..*");
    }

    /** A new store for each run. */
    @Param(name = "key", gen = IntGen.class, conf = "1:3")
    @Param(name = "value", gen = IntGen.class, conf = "1:3")
    public static final class Calls {
        private final PioStore store =
                Fixtures.stepped(new SimulatedDisk(), Fixtures.TINY.withDurability(Durability.SYNC));
        private final PioTree tree = store.tree(
                "tree",
                TreeOptions.defaults()
                        .withMerger(
                                (value, operand) -> key((value == null ? 0 : 4 * number(value)) + number(operand))));

        @Operation
        public void put(@Param(name = "key") int key, @Param(name = "value") int value) {
            tree.put(key(key), key(value));
        }

        @Operation
        public void delete(@Param(name = "key") int key) {
            tree.delete(key(key));
        }

        @Operation
        public void putBoth(@Param(name = "key") int key, @Param(name = "value") int value) {
            store.write(new WriteBatch().put(tree, key(key), key(value)).put(tree, key(key + 1), key(value)));
        }

        @Operation
        public void merge(@Param(name = "key") int key, @Param(name = "value") int operand) {
            tree.merge(key(key), key(operand));
        }

        @Operation
        public void leaveOnly(@Param(name = "key") int key) {
            store.write(new WriteBatch().deleteRange(tree, KeyRange.all()).put(tree, key(key), key(1)));
        }

        @Operation
        public void deleteFrom(@Param(name = "key") int key) {
            tree.deleteRange(KeyRange.between(key(key), key(9)));
        }

        @Operation
        public Long putIfAbsent(@Param(name = "key") int key, @Param(name = "value") int value) {
            return numberOf(tree.putIfAbsent(key(key), key(value)));
        }

        @Operation
        public boolean compareAndSet(@Param(name = "key") int key, @Param(name = "value") int expected) {
            return tree.compareAndSet(key(key), key(expected), key(expected + 1));
        }

        @Operation
        public Long get(@Param(name = "key") int key) {
            return numberOf(tree.get(key(key)));
        }

        @Operation
        public List<Long> getBoth(@Param(name = "key") int key) {
            return tree.getAll(List.of(key(key), key(key + 1))).stream()
                    .map(Calls::numberOf)
                    .toList();
        }

        @Operation
        public Map<Long, Long> scan() {
            Map<Long, Long> found = new TreeMap<>();
            Fixtures.contents(tree).forEach((key, value) -> found.put(number(key), number(value)));
            return found;
        }

        @Operation
        public void checkpoint() {
            store.checkpoint();
        }

        @Validate
        public void verifyAndClose() {
            try (store) {
                store.verify();
            }
        }

        private static Long numberOf(byte[] value) {
            return value == null ? null : number(value);
        }
    }

    public static final class Model {
        private final NavigableMap<Long, Long> map = new TreeMap<>();

        public void put(int key, int value) {
            map.put((long) key, (long) value);
        }

        public void delete(int key) {
            map.remove((long) key);
        }

        public void putBoth(int key, int value) {
            put(key, value);
            put(key + 1, value);
        }

        public void merge(int key, int operand) {
            map.merge((long) key, (long) operand, (value, added) -> 4 * value + added);
        }

        public void leaveOnly(int key) {
            map.clear();
            put(key, 1);
        }

        public void deleteFrom(int key) {
            map.tailMap((long) key).clear();
        }

        public Long putIfAbsent(int key, int value) {
            return map.putIfAbsent((long) key, (long) value);
        }

        public boolean compareAndSet(int key, int expected) {
            return map.replace((long) key, (long) expected, expected + 1L);
        }

        public Long get(int key) {
            return map.get((long) key);
        }

        public List<Long> getBoth(int key) {
            return Arrays.asList(get(key), get(key + 1));
        }

        public Map<Long, Long> scan() {
            return new TreeMap<>(map);
        }

        public void checkpoint() {}
    }
}
