package io.piotree.engine.version;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class CatalogueTest {
    @Test
    void itsMapAgreesWithATreeMapAndEarlierVersionsStay() {
        SplittableRandom random = new SplittableRandom(1);
        Treap<Integer, Integer> treap = new Treap<>();
        NavigableMap<Integer, Integer> model = new TreeMap<>();
        for (int step = 0; step < 5000; step++) {
            Treap<Integer, Integer> earlier = treap;
            int key = random.nextInt(300);
            Integer value = random.nextInt(3) == 0 ? null : step;
            treap = treap.with(key, key, value);
            assertThat(earlier.get(key)).isEqualTo(value == null ? model.remove(key) : model.put(key, value));
            assertThat(treap.get(key)).isEqualTo(value);
            int from = random.nextInt(300);
            assertThat(treap.from(from))
                    .containsExactlyElementsOf(model.tailMap(from).values());
        }
    }

    @Test
    void theNumberOfTreesHasALimitThatDroppedOnesDoNotCountTowards() {
        Catalogue catalogue = Catalogue.EMPTY;
        for (int i = 0; i < Catalogue.MAX_TREES; i++) {
            catalogue = catalogue.after(catalogue.making("t" + i));
        }
        Catalogue full = catalogue;
        assertThatThrownBy(() -> full.making("one more")).hasMessage("a store holds at most 1000000 trees");
        Catalogue less = full.after(new Edit(Map.of(), Set.of(7), 0, List.of(), Map.of()));
        assertThat(less.after(less.making("t7")).find("t7")).isEqualTo(Catalogue.MAX_TREES);
    }
}
