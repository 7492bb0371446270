package io.piotree.tree.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.cache.SlabCache;
import io.piotree.cipher.Encryption;
import io.piotree.compress.Compressor;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Extent;
import org.junit.jupiter.api.Test;

class FilterCacheTest {
    @Test
    void aFilterSpeaksOnlyForItsOwnLeafAndNotForAnotherInTheSamePlace() {
        FilterCache filters = new FilterCache(SlabCache.within(4 << 20, () -> 4 << 20), 0, () -> 4096);
        Base first = baseOf(new byte[] {1});
        Base later = baseOf(new byte[] {2});
        long hash = Keys.hash(new byte[] {2}, 0, 1);

        filters.put(inBlockOne(first), first.filter());

        assertThat(filters.baseMayHold(inBlockOne(first), hash)).isFalse();
        assertThat(filters.baseMayHold(inBlockOne(later), hash)).isTrue();
    }

    private static Base baseOf(byte[] key) {
        EntryList entries = new EntryList();
        entries.add(Kind.PUT, key, key);
        return new Base(
                entries, 0, 1, 4096, new Compressor(false, work -> {}), Encryption.NONE, Filter.of(entries, 0, 1));
    }

    private static Leaf inBlockOne(Base base) {
        return new Leaf(Leaf.describe(new Extent(1, 1), base, Keys.LEAST, Keys.LEAST, 0, 0));
    }
}
