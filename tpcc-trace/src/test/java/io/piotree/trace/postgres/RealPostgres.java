package io.piotree.trace.postgres;

import com.fasterxml.jackson.databind.JsonNode;
import io.piotree.trace.Run;
import io.piotree.trace.support.FailureException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** The tests that need a server are skipped without one, unless the build has -DrequirePostgres. */
public final class RealPostgres {
    private RealPostgres() {}

    public static Installation find() {
        try {
            return Installation.find().requireComplete();
        } catch (FailureException missing) {
            if (Boolean.getBoolean("requirePostgres")) {
                throw missing;
            }
            System.out.println("SKIPPED a test against a real server. " + missing.getMessage());
            return Assumptions.abort(missing.getMessage());
        }
    }

    /** The sum of the TIDs that the server's own scans returned, to set beside a replay's. */
    public static long tidSum(Path logs) throws IOException {
        long sum = 0;
        for (File log : logs.toFile().listFiles()) {
            sum += Files.readAllLines(log.toPath()).stream()
                    .filter(line -> line.startsWith("T"))
                    .flatMap(line -> Stream.of(line.split("\t", -1)).skip(4))
                    .mapToLong(Long::parseLong)
                    .sum();
        }
        return sum;
    }

    /** Fails on a mismatch. */
    public static long replayedTidSum(Path trace) throws IOException {
        long sum = 0;
        for (JsonNode kind : Run.replay(trace, "--json").results().get("tid_sum")) {
            sum += kind.longValue();
        }
        return sum;
    }
}
