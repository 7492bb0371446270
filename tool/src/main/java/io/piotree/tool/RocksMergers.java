package io.piotree.tool;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.StringAppendOperator;

/** Rebuilds a merge operator from the OPTIONS file, only where it is sure to give the original's values. */
final class RocksMergers {
    /** From the recorded name to the one that makes it. Not sortlist, which can abort the JVM. */
    private static final Map<String, String> PLAIN = Map.of(
            "UInt64AddOperator", "uint64add",
            "MaxOperator", "max",
            "PutOperator", "put",
            "BytesXOR", "bytesxor");

    /** The delimiter is written bare, so RocksDB's own parser would lose a space or stop at a semicolon. */
    private static final Pattern APPEND =
            Pattern.compile("\\{id=StringAppend(?:TEST)?Operator;delimiter=(.*);}", Pattern.DOTALL);

    /** From this version on, a delimiter that is not recorded is empty. Before it, it could be anything. */
    private static final int RECORDS_DELIMITERS = 7;

    private RocksMergers() {}

    /** Returns false, and sets none, if it cannot be rebuilt. */
    static boolean set(ColumnFamilyOptions options, String recorded, int majorVersion) {
        String plain = PLAIN.get(recorded);
        if (plain != null) {
            options.setMergeOperatorName(plain);
            return true;
        } else if (recorded.matches("StringAppend(TEST)?Operator")) {
            return majorVersion >= RECORDS_DELIMITERS && setAppend(options, "");
        }
        Matcher append = APPEND.matcher(recorded);
        return append.matches() && setAppend(options, append.group(1));
    }

    private static boolean setAppend(ColumnFamilyOptions options, String delimiter) {
        boolean oneByte = delimiter.length() == 1;
        String text = new String(delimiter.getBytes(ISO_8859_1), UTF_8);
        // A string reaches RocksDB in JNI's modified UTF-8, which would give these other bytes.
        if (!oneByte && text.codePoints().anyMatch(c -> c == 0 || c >= 0xFFFD)) {
            return false;
        }
        try (StringAppendOperator operator =
                oneByte ? new StringAppendOperator(delimiter.charAt(0)) : new StringAppendOperator(text)) {
            // The options take a share in it.
            options.setMergeOperator(operator);
        }
        return true;
    }
}
