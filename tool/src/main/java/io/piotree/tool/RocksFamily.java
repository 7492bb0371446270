package io.piotree.tool;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A column family, and what the OPTIONS file says of it. */
final class RocksFamily {
    private static final String BYTEWISE = "leveldb.BytewiseComparator";
    private static final String BLOCK_BASED = "BlockBasedTable";
    private static final Pattern ID = Pattern.compile("\\{id=([^;}]*)");
    /** A TtlDB wraps the user's filter in one of these. */
    private static final Pattern TTL_FILTER = Pattern.compile("TtlCompactionFilter(Factory)?|Delete By TTL");

    private static final Pattern TTL = Pattern.compile(";ttl=(\\d{1,10});");
    private static final Pattern WRAPPED_FILTER = Pattern.compile(";user_filter(?:_factory)?=(?!nullptr;)([^;]+)");

    private final byte[] name;
    private final Map<String, String> settings;

    RocksFamily(byte[] name, RocksOptionsFile options) {
        this.name = name;
        this.settings = options.family(name);
    }

    byte[] name() {
        return name;
    }

    boolean isRecorded() {
        return !settings.isEmpty();
    }

    /** RocksDB checks comparators too, but does not name the family, and lets timestamps be turned off. */
    void requireReadable() {
        String comparator = id(settings.getOrDefault("comparator", BYTEWISE));
        String format = id(settings.getOrDefault("table_factory", BLOCK_BASED));
        if (!comparator.equals(BYTEWISE)) {
            throw RocksFailures.wrongOrder(toString(), printable(comparator));
        } else if (!format.equals(BLOCK_BASED)) {
            throw new RefusedException(this + " has the table format " + printable(format) + ", and only " + BLOCK_BASED
                    + " can be imported");
        }
    }

    /** As recorded, with its parameters. */
    Optional<String> mergeOperator() {
        return Optional.ofNullable(settings.get("merge_operator"));
    }

    Optional<String> mergeOperatorName() {
        return mergeOperator().map(operator -> printable(id(operator)));
    }

    /** Whether it is a TtlDB's, so that each value ends in the time when it was written. */
    boolean isStamped() {
        return filters().anyMatch(RocksFamily::isTtlFilter);
    }

    /** Empty for a TtlDB whose entries live for ever, or that is too old to record this. */
    Optional<Duration> timeToLive() {
        return filters()
                .filter(RocksFamily::isTtlFilter)
                .flatMap(filter -> TTL.matcher(filter).results())
                .map(found -> Duration.ofSeconds(Long.parseLong(found.group(1))))
                .filter(life -> !life.isZero())
                .findFirst();
    }

    /** The name of one of the user's own. */
    Optional<String> compactionFilter() {
        return filters()
                .flatMap(filter -> isTtlFilter(filter)
                        ? WRAPPED_FILTER.matcher(filter).results().map(found -> found.group(1))
                        : Stream.of(filter))
                .map(filter -> printable(id(filter)))
                .findFirst();
    }

    @Override
    public String toString() {
        return "the column family \"" + Notation.ESCAPED.format(name) + "\"";
    }

    private Stream<String> filters() {
        return Stream.of("compaction_filter", "compaction_filter_factory")
                .flatMap(setting -> Stream.ofNullable(settings.get(setting)));
    }

    private static boolean isTtlFilter(String filter) {
        return TTL_FILTER.matcher(id(filter)).matches();
    }

    /** An object is recorded as its name alone, or with its parameters in braces. */
    private static String id(String recorded) {
        Matcher id = ID.matcher(recorded);
        return id.lookingAt() ? id.group(1) : recorded;
    }

    private static String printable(String recorded) {
        return Notation.ESCAPED.format(recorded.getBytes(ISO_8859_1));
    }
}
