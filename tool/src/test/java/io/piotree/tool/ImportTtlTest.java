package io.piotree.tool;

import static io.piotree.tool.Rocks.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.Cursor;
import io.piotree.KeyRange;
import io.piotree.PioStore;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.rocksdb.Options;
import org.rocksdb.RemoveEmptyValueCompactionFilter;
import org.rocksdb.RocksDB;
import org.rocksdb.TtlDB;

class ImportTtlTest extends ImportFixture {
    private static final int DAY = 86_400;
    private static final Map<String, Map<String, String>> CONTENTS = Map.of("default", Map.of("k", "v"));

    @Test
    void timesBecomeExpiries() throws Exception {
        try (Rocks rocks = new Rocks(source)) {
            rocks.put("default", Map.of("old", "v" + stamp(1_500_000_000)));
        }
        make(new Options(), DAY);
        int written;
        try (RocksDB raw = RocksDB.openReadOnly(source.toString())) {
            written = ByteBuffer.wrap(raw.get(bytes("k")))
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .getInt(1);
        }
        assertThat(assertImports(CONTENTS))
                .contains("expire 86400 s after they were written, which has passed for 1 entry")
                .doesNotContain("compaction filter");
        try (PioStore store = PioStore.open(target, Stores.OPTIONS);
                Cursor cursor = store.tree("default").scan(KeyRange.all())) {
            assertThat(store.tree("default").options().timeToLive()).contains(Duration.ofDays(1));
            assertThat(cursor.next()).isTrue();
            assertThat(cursor.expiry()).contains(Instant.ofEpochSecond((long) written + DAY));
        }
    }

    @Test
    void withNoTimeToLiveTheTimesStillComeOff() throws Exception {
        make(new Options(), 0);
        assertThat(assertImports(CONTENTS)).contains("nothing expires");
    }

    @Test
    void aFilterOfTheUsersDoesNotHideIt() throws Exception {
        try (var filter = new RemoveEmptyValueCompactionFilter()) {
            make(new Options().setCompactionFilter(filter), DAY);
        }
        assertThat(assertImports(CONTENTS)).contains("expire 86400 s", "filter RemoveEmptyValueCompactionFilter");
    }

    @Test
    void withNoOptionsFileValuesAreCopiedWholeWithAWarning() throws Exception {
        make(new Options(), DAY);
        Rocks.deleteOptions(source);
        assertThat(runImport().output()).contains("each value still ends in a 4-byte time");
        assertThat(Stores.contents(target).get("default").get("k"))
                .startsWith("v")
                .hasSize(5);
    }

    @Test
    void aValueWithNoTimeIsNotCutShort() throws Exception {
        try (Rocks rocks = new Rocks(source)) {
            rocks.put("default", Map.of("plain", "abc"));
        }
        make(new Options(), DAY);
        runImport().assertRefused("the value of the key plain does not end in a time");
    }

    private void make(Options options, int seconds) throws Exception {
        try (TtlDB db = TtlDB.open(options.setCreateIfMissing(true), source.toString(), seconds, false)) {
            db.put(bytes("k"), bytes("v"));
        }
    }

    private static String stamp(int seconds) {
        return new String(
                ByteBuffer.allocate(4)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putInt(seconds)
                        .array(),
                ISO_8859_1);
    }
}
