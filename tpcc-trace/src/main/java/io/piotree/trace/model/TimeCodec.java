package io.piotree.trace.model;

import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** ISO 8601 as a count from the year 2000, as PostgreSQL holds it: days for a date, and otherwise microseconds. */
enum TimeCodec implements Codec {
    DATE,
    TIMESTAMP,
    TIMESTAMPTZ;

    private static final Pattern FORM = Pattern.compile(
            "(?<year>[0-9]{4,7})-(?<month>[0-9]{2})-(?<day>[0-9]{2})"
                    + "(?:[ T](?<time>[0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\\.[0-9]{1,6})?)?)"
                    + "(?<zone>Z|[+-][0-9:]{2,8})?)?(?<bc> BC)?",
            Pattern.CASE_INSENSITIVE);
    private static final LocalDate EPOCH = LocalDate.of(2000, 1, 1);
    private static final long MICROS_A_DAY = TimeUnit.DAYS.toMicros(1);

    @Override
    public byte[] encode(String value) {
        long count = switch (value.toLowerCase(Locale.ROOT)) {
            case "infinity" -> infinity();
            case "-infinity" -> -infinity();
            default -> count(value);
        };
        return counts().bytes(count);
    }

    private IntegerCodec counts() {
        return new IntegerCodec(this == DATE ? Integer.BYTES : Long.BYTES);
    }

    private long infinity() {
        return this == DATE ? Integer.MAX_VALUE : Long.MAX_VALUE;
    }

    // A time with no zone names no instant, and a zone where none is kept would be lost: both are refused.
    private long count(String value) {
        Matcher parts = FORM.matcher(value);
        if (!parts.matches()
                || (parts.group("zone") != null) != (this == TIMESTAMPTZ)
                || (parts.group("time") != null && this == DATE)) {
            throw new IllegalArgumentException();
        }
        try {
            int year = Integer.parseInt(parts.group("year"));
            LocalDate date = LocalDate.of(
                    parts.group("bc") == null ? year : 1 - year,
                    Integer.parseInt(parts.group("month")),
                    Integer.parseInt(parts.group("day")));
            long days = date.toEpochDay() - EPOCH.toEpochDay();
            return this == DATE ? days : Math.addExact(Math.multiplyExact(days, MICROS_A_DAY), micros(parts));
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(e);
        } catch (ArithmeticException e) {
            throw new OutOfRangeException();
        }
    }

    private static long micros(Matcher parts) {
        String time = parts.group("time");
        String zone = parts.group("zone");
        long local = time == null
                ? 0
                : TimeUnit.NANOSECONDS.toMicros(LocalTime.parse(time).toNanoOfDay());
        int offset =
                zone == null ? 0 : ZoneOffset.of(zone.toUpperCase(Locale.ROOT)).getTotalSeconds();
        return local - TimeUnit.SECONDS.toMicros(offset);
    }

    @Override
    public String decode(ByteBuffer in) {
        long count = counts().number(in);
        if (count == infinity() || count == -infinity()) {
            return count < 0 ? "-infinity" : "infinity";
        }
        LocalDate date = EPOCH.plusDays(this == DATE ? count : Math.floorDiv(count, MICROS_A_DAY));
        LocalTime time = LocalTime.ofNanoOfDay(TimeUnit.MICROSECONDS.toNanos(Math.floorMod(count, MICROS_A_DAY)));
        boolean bc = date.getYear() < 1;
        return String.format(
                Locale.ROOT,
                "%04d-%02d-%02d%s%s%s",
                bc ? 1 - date.getYear() : date.getYear(),
                date.getMonthValue(),
                date.getDayOfMonth(),
                this == DATE ? "" : " " + time,
                this == TIMESTAMPTZ ? "+00" : "",
                bc ? " BC" : "");
    }
}
