package io.piotree.jmh.workload;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Orders as JSON, which compress about as real ones do. Each has an id of its own, and then five parts, each drawn from
 * a thousand of one length. So making or checking one costs little beside the store's work.
 */
final class Documents implements Values {
    static final int BYTES = 330;

    private static final byte[] START = "{\"id\":\"".getBytes(US_ASCII);
    private static final byte[] DIGITS = "0123456789abcdef".getBytes(US_ASCII);
    private static final int ID_END = START.length + 16;
    private static final int CHOICE_BITS = 10;

    private static final List<String> STATES = List.of("new", "paid", "packed", "shipped", "delivered", "returned");
    private static final List<String> COLOURS = List.of("red", "blue", "green", "black", "white", "grey", "yellow");
    private static final List<String> STUFFS = List.of("cotton", "steel", "oak", "glass", "wool", "leather", "clay");
    private static final List<String> THINGS = List.of("shirt", "lamp", "table", "mug", "scarf", "wallet", "kettle");
    private static final List<String> CITIES = List.of("Lyon", "Porto", "Osaka", "Denver", "Nairobi", "Lima", "Perth");
    private static final List<String> STREETS = List.of("Mill", "Park", "Station", "Harbour", "Market", "Bridge");

    /** Made when first used, since that takes half a second. */
    private static final class Parts {
        static final byte[][][] ALL = {
            choices(45, Documents::customer),
            choices(33, Documents::date),
            choices(82, random -> "\"items\":[" + item(random) + ","),
            choices(74, random -> item(random) + "],"),
            choices(BYTES - ID_END - 45 - 33 - 82 - 74, Documents::address)
        };
    }

    @Override
    public byte[] fill(long seed, byte[] bytes) {
        System.arraycopy(START, 0, bytes, 0, START.length);
        for (int at = START.length; at < ID_END; at++) {
            bytes[at] = digit(seed, at);
        }
        for (int part = 0, at = ID_END; part < Parts.ALL.length; part++) {
            byte[] chosen = chosen(seed, part);
            System.arraycopy(chosen, 0, bytes, at, chosen.length);
            at += chosen.length;
        }
        return bytes;
    }

    @Override
    public boolean matches(long seed, byte[] bytes) {
        boolean same = Arrays.equals(START, 0, START.length, bytes, 0, START.length);
        for (int at = START.length; at < ID_END; at++) {
            same &= bytes[at] == digit(seed, at);
        }
        for (int part = 0, at = ID_END; part < Parts.ALL.length; part++) {
            byte[] chosen = chosen(seed, part);
            same &= Arrays.equals(chosen, 0, chosen.length, bytes, at, at + chosen.length);
            at += chosen.length;
        }
        return same;
    }

    private static byte digit(long seed, int at) {
        return DIGITS[(int) (seed >>> (4 * (at - START.length))) & 15];
    }

    private static byte[] chosen(long seed, int part) {
        return Parts.ALL[part][(int) (seed >>> (Long.SIZE - CHOICE_BITS * (part + 1))) & ((1 << CHOICE_BITS) - 1)];
    }

    private static byte[][] choices(int length, Function<SplittableRandom, String> part) {
        SplittableRandom random = new SplittableRandom(length);
        return Stream.generate(() -> part.apply(random).getBytes(US_ASCII))
                .filter(bytes -> bytes.length == length)
                .limit(1 << CHOICE_BITS)
                .toArray(byte[][]::new);
    }

    private static String customer(SplittableRandom random) {
        return format("\",\"customer\":\"c-%d\",\"status\":\"%s\",", random.nextInt(100_000_000), any(STATES, random));
    }

    private static String date(SplittableRandom random) {
        return "\"ordered\":\"" + Instant.ofEpochSecond(random.nextLong(1_600_000_000, 1_700_000_000)) + "\",";
    }

    private static String item(SplittableRandom random) {
        return format(
                "{\"sku\":\"%X\",\"title\":\"%s %s %s\",\"count\":%d,\"price\":%.2f}",
                random.nextInt(1 << 28),
                any(COLOURS, random),
                any(STUFFS, random),
                any(THINGS, random),
                random.nextInt(1, 13),
                random.nextDouble(1, 300));
    }

    private static String address(SplittableRandom random) {
        return format(
                "\"address\":{\"street\":\"%d %s Road\",\"city\":\"%s\",\"postcode\":\"%05d\"}}",
                random.nextInt(1, 400), any(STREETS, random), any(CITIES, random), random.nextInt(100_000));
    }

    private static String any(List<String> words, SplittableRandom random) {
        return words.get(random.nextInt(words.size()));
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not a dependency.
    private static String format(String pattern, Object... arguments) {
        return String.format(Locale.ROOT, pattern, arguments);
    }
}
