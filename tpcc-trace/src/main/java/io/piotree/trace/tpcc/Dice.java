package io.piotree.trace.tpcc;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SplittableRandom;

/** The random values of clauses 2.1.6 and 4.3.2, from a seed. */
final class Dice {
    // NURand's constants. For last names, those of the load and the run must differ by 65 to 119, but not 96 or 112.
    private static final int LAST_NAME_IN_LOAD = 29;
    private static final int LAST_NAME_IN_RUN = 110;
    private static final int CUSTOMER = 467;
    private static final int ITEM = 5003;

    private static final List<String> SYLLABLES =
            List.of("BAR", "OUGHT", "ABLE", "PRI", "PRES", "ESE", "ANTI", "CALLY", "ATION", "EING");
    private static final String DIGITS = "0123456789";
    private static final String CAPITALS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    private static final String ALPHANUMERIC = DIGITS + CAPITALS + CAPITALS.toLowerCase(Locale.ROOT);
    private static final String ORIGINAL = "ORIGINAL";

    private final SplittableRandom random;
    private final Scale scale;

    Dice(Scale scale, long seed) {
        this.scale = scale;
        this.random = new SplittableRandom(seed);
    }

    /** Both ends are included. */
    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    boolean percent(int chance) {
        return between(1, 100) <= chance;
    }

    /** A whole number between the two, with this many of its digits after the point. */
    BigDecimal decimal(int least, int most, int places) {
        return BigDecimal.valueOf(between(least, most), places);
    }

    int district() {
        return between(1, Scale.DISTRICTS);
    }

    int customer() {
        return nonUniform(1023, CUSTOMER, 1, scale.customers());
    }

    int item() {
        return nonUniform(8191, ITEM, 1, scale.items());
    }

    /** A warehouse other than this, if there is one. */
    int remoteFrom(int home) {
        return scale.warehouses() == 1 ? home : (home + between(0, scale.warehouses() - 2)) % scale.warehouses() + 1;
    }

    /** The first customers of a district take every last name in turn. */
    String lastNameOf(int customer) {
        int names = scale.lastNames();
        return lastName(customer <= names ? customer - 1 : nonUniform(255, LAST_NAME_IN_LOAD, 0, names - 1));
    }

    String lastNameToFind() {
        return lastName(nonUniform(255, LAST_NAME_IN_RUN, 0, scale.lastNames() - 1));
    }

    static String lastName(int number) {
        return SYLLABLES.get(number / 100) + SYLLABLES.get(number / 10 % 10) + SYLLABLES.get(number % 10);
    }

    String text(int shortest, int longest) {
        return string(ALPHANUMERIC, between(shortest, longest));
    }

    String digits(int length) {
        return string(DIGITS, length);
    }

    /** Two streets, a city, a state and a zip code, with tabs between. */
    String address() {
        return String.join("\t", text(10, 20), text(10, 20), text(10, 20), string(CAPITALS, 2), digits(4) + "11111");
    }

    /** An item's or a stock's data, of which a tenth says ORIGINAL somewhere. */
    String data() {
        StringBuilder data = new StringBuilder(text(26, 50));
        if (percent(10)) {
            int at = between(0, data.length() - ORIGINAL.length());
            data.replace(at, at + ORIGINAL.length(), ORIGINAL);
        }
        return data.toString();
    }

    <T> List<T> shuffled(List<T> items) {
        List<T> shuffled = new ArrayList<>(items);
        Collections.shuffle(shuffled, new Random(random.nextLong()));
        return shuffled;
    }

    private int nonUniform(int a, int c, int least, int most) {
        return ((between(0, a) | between(least, most)) + c) % (most - least + 1) + least;
    }

    private String string(String alphabet, int length) {
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) {
            chars[i] = alphabet.charAt(random.nextInt(alphabet.length()));
        }
        return new String(chars);
    }
}
