package io.piotree.trace.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.trace.support.BadInputException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeysTest {
    @Property(seed = "1", tries = 10_000)
    void entriesSortByColumnsAndThenTid(@ForAll Random random) {
        IndexDefinition index = new IndexDefinition(0, "t", Columns.anyColumns(random));
        List<String> left = Columns.anyKey(index.columns(), random);
        List<String> right = neighbour(left, index, random);
        long leftTid = Columns.anyTid(random);
        long rightTid = Columns.anyTid(random);
        byte[] leftEntry = Keys.entry(index, left, leftTid);

        int order = Arrays.compareUnsigned(leftEntry, Keys.entry(index, right, rightTid));

        int byColumns = Integer.signum(Columns.compare(index.columns(), left, right));
        assertThat(Integer.signum(order)).isEqualTo(byColumns != 0 ? byColumns : Long.compare(leftTid, rightTid));
        assertThat(Keys.tidOf(leftEntry)).isEqualTo(leftTid);
        assertThat(Keys.valuesOfEntry(index, leftEntry)).isEqualTo(left);
    }

    @Property(seed = "2", tries = 10_000)
    void aBoundComparesOnlyTheColumnsItHas(@ForAll Random random, @ForAll boolean exclusive) {
        IndexDefinition index = new IndexDefinition(0, "t", Columns.anyColumns(random));
        List<String> key = Columns.anyKey(index.columns(), random);
        List<String> values = neighbour(key, index, random).subList(0, random.nextInt(key.size()) + 1);
        byte[] entry = Keys.entry(index, key, Columns.anyTid(random));

        Bound bound = new Bound(Keys.prefix(index, values), exclusive);

        int order = Columns.compare(index.columns(), key, values);
        assertThat(Arrays.compareUnsigned(entry, bound.low()) >= 0).isEqualTo(exclusive ? order > 0 : order >= 0);
        assertThat(Arrays.compareUnsigned(entry, bound.end()) < 0).isEqualTo(exclusive ? order < 0 : order <= 0);
    }

    @Property(seed = "3")
    void rowLiteralsAndColumnsReadBack(@ForAll Random random) {
        List<Column> columns = Columns.anyColumns(random);
        List<String> key = Columns.anyKey(columns, random);

        assertThat(RowLiteral.parse(Columns.literal(key))).isEqualTo(key);
        assertThat(RowLiteral.parse(RowLiteral.format(key))).isEqualTo(key);
        assertThat(RowLiteral.format(key)).doesNotContain("\t", "\n", "\r");
        assertThat(Column.parse(columns.get(0).toString())).isEqualTo(columns.get(0));
    }

    @ParameterizedTest
    @CsvSource({
        "numeric, 1.50, +15e-1",
        "numeric, -0.0, 0",
        "numeric, NaN, nan",
        "boolean, TRUE, t",
        "uuid, A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11, a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
        "timestamp, 2011-08-29T00:00:00, 2011-08-29",
        "timestamptz, 2011-08-29 09:30:00-07, 2011-08-29T22:00+05:30",
        "timestamptz, 2011-08-29 16:30:00Z, 2011-08-29 16:30:00+00"
    })
    void oneValueHasOneEncoding(String type, String one, String other) {
        assertThat(Column.parse(type).encode(one)).isEqualTo(Column.parse(type).encode(other));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        numeric     | 1,5                    | is not a numeric
        numeric     | +                      | is not a numeric
        numeric     | 1e999999               | is out of range for numeric
        bool        | maybe                  | is not a bool
        uuid        | 1-2-3-4-5              | is not a uuid
        date        | 01/02/2024             | write it as 2011-08-29
        date        | 2023-02-29             | is not a date
        date        | 2011-08-29 10:00       | is not a date
        timestamp   | 2011-08-29 09:30:00+02 | is not a timestamp
        timestamp   | 9999999-01-01          | is out of range for timestamp
        timestamptz | 2011-08-29 09:30:00    | is not a timestamptz
        """)
    void aValueThatIsWrongOrAmbiguousIsRefused(String type, String value, String cause) {
        assertThatThrownBy(() -> Column.parse(type).encode(value))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(value, cause);
    }

    /** A key that shares some leading columns with this one. */
    private static List<String> neighbour(List<String> key, IndexDefinition index, Random random) {
        int shared = random.nextInt(key.size() + 1);
        List<String> other = new ArrayList<>(key.subList(0, shared));
        other.addAll(Columns.anyKey(index.columns().subList(shared, key.size()), random));
        return other;
    }
}
