package io.piotree.trace.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

/** The order of keys as the format defines it, with no use of the encoding. A value is its text, or null. */
public final class Columns {
    /** Awkward values of the types that are not generated, in ascending order. */
    public static final Map<ColumnType, List<String>> ASCENDING = Map.of(
            ColumnType.BOOL,
            List.of("f", "t"),
            ColumnType.UUID,
            List.of(
                    "00000000-0000-0000-0000-000000000000", "00010000-0000-0000-0000-00000000000a",
                    "7fffffff-ffff-ffff-8000-000000000000", "80000000-0000-0000-0000-000000000000",
                    "ff020000-0000-0000-0000-000000000000", "ffffffff-ffff-ffff-ffff-ffffffffffff"),
            ColumnType.NUMERIC,
            List.of(
                    "-infinity",
                    "-1E+100",
                    "-100",
                    "-10.01",
                    "-10",
                    "-9.99",
                    "-0.001",
                    "0",
                    "1E-100",
                    "0.1",
                    "0.11",
                    "1",
                    "1.5",
                    "10",
                    "12345678901234567890.5",
                    "1E+100",
                    "infinity",
                    "nan"),
            ColumnType.DATE,
            List.of(
                    "-infinity",
                    "4713-01-01 BC",
                    "0001-12-31 BC",
                    "0001-01-01",
                    "1999-12-31",
                    "2000-01-01",
                    "2024-02-29",
                    "5874897-12-31",
                    "infinity"),
            ColumnType.TIMESTAMP,
            List.of(
                    "-infinity",
                    "0044-03-15 12:00 BC",
                    "1969-12-31 23:59:59.999999",
                    "1999-12-31 23:59:59.500",
                    "2000-01-01 00:00",
                    "2000-01-01 00:00:00.000001",
                    "294276-12-31 23:59:59",
                    "infinity"),
            ColumnType.TIMESTAMPTZ,
            List.of(
                    "-infinity",
                    "0044-03-15 12:00+00 BC",
                    "1999-12-31 23:00+00",
                    "2011-08-29 16:30:01+00",
                    "infinity"));

    private Columns() {}

    /** Compares only the columns that both have. */
    public static int compare(List<Column> columns, List<String> left, List<String> right) {
        for (int i = 0; i < Math.min(left.size(), right.size()); i++) {
            Column column = columns.get(i);
            Comparator<String> values =
                    column.descending() ? order(column.type()).reversed() : order(column.type());
            int order = (column.nullsFirst() ? Comparator.nullsFirst(values) : Comparator.nullsLast(values))
                    .compare(left.get(i), right.get(i));
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    private static Comparator<String> order(ColumnType type) {
        return switch (type) {
            case INT2, INT4, INT8 -> Comparator.comparingLong(Long::parseLong);
            case TEXT -> Comparator.comparing(text -> text.getBytes(UTF_8), Arrays::compareUnsigned);
            default -> Comparator.comparingInt(ASCENDING.get(type)::indexOf);
        };
    }

    /** With backslashes for all that is special, which is not how the product writes one. */
    public static String literal(List<String> values) {
        return values.stream().map(Columns::column).collect(Collectors.joining(",", "(", ")"));
    }

    private static String column(String text) {
        if (text == null || text.isEmpty()) {
            return text == null ? "" : "\"\"";
        }
        return text.replaceAll("[\"\\\\(),]", "\\\\$0")
                .replace("\t", "\\t")
                .replace("\n", "\\n")
                .replace("\r", "\\r");
    }

    /** Few values, so that ties are common, and those the awkward ones. */
    public static String any(ColumnType type, Random random) {
        if (random.nextInt(8) == 0) {
            return null;
        }
        return switch (type) {
            case INT2 -> anyInteger(Short.MAX_VALUE, random);
            case INT4 -> anyInteger(Integer.MAX_VALUE, random);
            case INT8 -> anyInteger(Long.MAX_VALUE, random);
            case TEXT -> anyText(random);
            default ->
                ASCENDING.get(type).get(random.nextInt(ASCENDING.get(type).size()));
        };
    }

    private static String anyInteger(long max, Random random) {
        long[] values = {-max - 1, -max, -256, -1, 0, 1, 255, 256, max - 1, max, random.nextLong(-max, max)};
        return Long.toString(values[random.nextInt(values.length)]);
    }

    private static String anyText(Random random) {
        // The last two sort one way as UTF-8 and the other as UTF-16.
        List<String> pieces =
                List.of("a", "n", "B", " ", ",", ";", "\"", "\\", "(", ")", "\u0001", "\t", "\n", "\r", "é", "～", "😀");
        return random.ints(random.nextInt(4), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining());
    }

    public static List<Column> anyColumns(Random random) {
        ColumnType[] types = ColumnType.values();
        return random.ints(random.nextInt(1, 4), 0, types.length)
                .mapToObj(i -> new Column(types[i], random.nextBoolean(), random.nextBoolean()))
                .toList();
    }

    public static List<String> anyKey(List<Column> columns, Random random) {
        return columns.stream().map(column -> any(column.type(), random)).toList();
    }

    public static long anyTid(Random random) {
        return random.nextBoolean() ? random.nextInt(3) : random.nextLong(1L << 48);
    }
}
