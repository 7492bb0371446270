package io.piotree.trace.support;

/** Something that the user gave cannot be used. The message is all that they see. */
public final class BadInputException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;
    private static final int MAX_QUOTED = 60;

    public BadInputException(String message) {
        super(message);
    }

    public static void requireWithin(String what, long value, long least, long most) {
        if (value < least || value > most) {
            throw new BadInputException(what + " must be from " + least + " to " + most + ", not " + value);
        }
    }

    /** The user's text as a message shows it, cut short if it is long. */
    public static String quote(String text) {
        if (text.codePointCount(0, text.length()) <= MAX_QUOTED) {
            return "'" + text + "'";
        }
        return "'" + text.substring(0, text.offsetByCodePoints(0, MAX_QUOTED)) + "...'";
    }
}
