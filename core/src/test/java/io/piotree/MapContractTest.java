package io.piotree;

import static io.piotree.Codecs.STRING;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.testing.ConcurrentNavigableMapTestSuiteBuilder;
import com.google.common.collect.testing.TestStringSortedMapGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import io.piotree.Codecs.TupleCodec;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.Function;
import java.util.stream.Stream;
import junit.framework.TestFailure;
import junit.framework.TestResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Guava's suite for a ConcurrentNavigableMap and all the views derived from it, with no test suppressed. */
class MapContractTest {
    /** A test may have a few maps in use at once. */
    private static final int TREES = 8;

    @TempDir
    Path directory;

    @Test
    void aWholeTree() {
        assertConforms(tree -> tree.asMap(STRING, STRING));
    }

    @Test
    void theTuplesOfOneFirstComponent() {
        TupleCodec<String, String> tuples = Codecs.tuple(STRING, STRING);
        assertConforms(tree -> {
            tree.put(tuples.encode("", "below"), new byte[0]);
            tree.put(tuples.encode("a\0", ""), new byte[0]);
            return tuples.asMap(tree, "a", STRING);
        });
    }

    private void assertConforms(Function<PioTree, ConcurrentNavigableMap<String, String>> asMap) {
        TestResult result = new TestResult();
        try (PioStore store = PioStore.open(directory, Fixtures.SMALL)) {
            TestStringSortedMapGenerator generator = new TestStringSortedMapGenerator() {
                private int made;

                @Override
                protected SortedMap<String, String> create(Map.Entry<String, String>[] entries) {
                    SortedMap<String, String> map = asMap.apply(store.tree("map " + made++ % TREES));
                    map.clear();
                    Stream.of(entries).forEach(entry -> map.put(entry.getKey(), entry.getValue()));
                    return map;
                }
            };
            ConcurrentNavigableMapTestSuiteBuilder.using(generator)
                    .named("CodecMap")
                    .withFeatures(
                            MapFeature.GENERAL_PURPOSE,
                            CollectionFeature.SUPPORTS_ITERATOR_REMOVE,
                            CollectionFeature.KNOWN_ORDER,
                            CollectionSize.ANY)
                    .createTestSuite()
                    .run(result);
        }
        // Run as one test, since a report of each would take longer than they do.
        assertThat(Stream.concat(
                                Collections.list(result.errors()).stream(),
                                Collections.list(result.failures()).stream())
                        .limit(5)
                        .map(MapContractTest::describe))
                .as("the first of %d that failed", result.errorCount() + result.failureCount())
                .isEmpty();
        assertThat(result.runCount()).isGreaterThan(30_000);
    }

    private static String describe(TestFailure failure) {
        return failure.failedTest() + "\n" + failure.trace();
    }
}
