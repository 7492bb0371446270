package io.piotree.trace.model;

import static io.piotree.trace.support.BadInputException.quote;

import io.piotree.trace.support.BadInputException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The types that an index's column may have. The binary form stores their ordinals, so add new ones at the end. */
@SuppressWarnings("ImmutableEnumChecker") // Codecs hold no state.
public enum ColumnType {
    INT2(new IntegerCodec(Short.BYTES), "smallint"),
    INT4(new IntegerCodec(Integer.BYTES), "int", "integer"),
    INT8(new IntegerCodec(Long.BYTES), "bigint"),
    TEXT(new TextCodec(), "varchar"),
    BOOL(new BoolCodec(), "boolean"),
    UUID(new UuidCodec()),
    NUMERIC(new NumericCodec(), "decimal"),
    DATE(TimeCodec.DATE),
    TIMESTAMP(TimeCodec.TIMESTAMP),
    TIMESTAMPTZ(TimeCodec.TIMESTAMPTZ);

    private final Codec codec;
    private final List<String> aliases;

    ColumnType(Codec codec, String... aliases) {
        this.codec = codec;
        this.aliases = List.of(aliases);
    }

    /** The type of this name, in any case. */
    public static Optional<ColumnType> find(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        return Stream.of(values())
                .filter(type -> type.label().equals(lower) || type.aliases.contains(lower))
                .findFirst();
    }

    public static ColumnType named(String name) {
        return find(name)
                .orElseThrow(() -> new BadInputException("the column type " + quote(name)
                        + " is not supported: use one of "
                        + Stream.of(values()).map(ColumnType::label).collect(Collectors.joining(", "))));
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean accepts(String value) {
        try {
            return encode(value).length > 0;
        } catch (BadInputException e) {
            return false;
        }
    }

    byte[] encode(String value) {
        try {
            return codec.encode(this == TEXT ? value : value.strip());
        } catch (BadInputException e) {
            throw e;
        } catch (Codec.OutOfRangeException e) {
            throw new BadInputException(quote(value) + " is out of range for " + label());
        } catch (IllegalArgumentException e) {
            throw new BadInputException(quote(value) + " is not " + description());
        }
    }

    String decode(ByteBuffer in) {
        return codec.decode(in);
    }

    private String description() {
        return switch (this) {
            case INT2, INT4, INT8 -> "an " + label();
            case TEXT, UUID, NUMERIC -> "a " + label();
            case BOOL -> "a bool: write t or f";
            case DATE -> "a date: write it as 2011-08-29";
            case TIMESTAMP -> "a timestamp: write it as 2011-08-29 09:30:00";
            case TIMESTAMPTZ -> "a timestamptz: write it as 2011-08-29 09:30:00-07";
        };
    }
}
