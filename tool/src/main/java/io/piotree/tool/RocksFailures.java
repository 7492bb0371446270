package io.piotree.tool;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;

/** Puts RocksDB's failures in the user's terms. Its status codes are too coarse, so some are told by their text. */
final class RocksFailures {
    /** Unlike a damaged store, it is nothing that {@code salvage} could help with. */
    static final class DamagedException extends IOException {
        private static final long serialVersionUID = 1;

        DamagedException(String message, Throwable cause) {
            super(message, cause);
        }
    }

    private static final Pattern COMPARATOR =
            Pattern.compile("does not match existing comparator (.*?)(  The file.*)?$");

    private RocksFailures() {}

    static RefusedException wrongOrder(String family, String comparator) {
        return new RefusedException(family
                + (comparator.endsWith(".u64ts")
                        ? " has user-defined timestamps (" + comparator + "), and a tree keeps one version of a key"
                        : " is ordered by " + comparator + ", and a tree only by unsigned bytes")
                + ": copy it with code of your own");
    }

    /**
     * Returns what to throw, or throws a refusal.
     *
     * @param place what was being read
     * @param unmergeable the families there that were given no merge operator
     */
    static IOException of(RocksDBException e, Path source, String place, List<RocksFamily> unmergeable) {
        String message = String.valueOf(e.getMessage());
        Status.Code code =
                e.getStatus() == null ? Status.Code.Undefined : e.getStatus().getCode();
        Matcher comparator = COMPARATOR.matcher(message);
        if (comparator.find()) {
            throw wrongOrder("a column family", comparator.group(1));
        } else if (code == Status.Code.InvalidArgument && message.contains("user-defined timestamps")) {
            throw wrongOrder("a column family", "leveldb.BytewiseComparator.u64ts");
        } else if (code == Status.Code.InvalidArgument && message.contains("merge_operator")) {
            throw new RefusedException("there are unresolved merges in " + place + ", and " + operators(unmergeable)
                    + ". Open the database with its operator, run compactRange on each family with"
                    + " BottommostLevelCompaction.kForce, close it, and import again");
        } else if (code == Status.Code.Corruption || message.contains("No such file")) {
            return new DamagedException(source + " is damaged or incomplete, in " + place + ": " + message, e);
        } else if (code == Status.Code.NotSupported || code == Status.Code.InvalidArgument) {
            throw new RefusedException(source + " has something that cannot be imported, in " + place + ": " + message);
        }
        return new IOException(source + " could not be read, in " + place + ": " + message, e);
    }

    private static String operators(List<RocksFamily> families) {
        String named = families.stream()
                .flatMap(family -> family.mergeOperatorName().map(name -> name + " of " + family).stream())
                .collect(joining(", or "));
        return named.isEmpty() ? "no OPTIONS file names their operator" : "the tool cannot run the operator " + named;
    }
}
