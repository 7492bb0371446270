package io.piotree.tool;

import picocli.CommandLine.Option;

/** The choice of notation, for the commands that take or print keys. */
final class NotationOption {
    @Option(names = "--hex", description = "Keys and values are in hex, in arguments and in the output.")
    boolean hex;

    Notation notation() {
        return hex ? Notation.HEX : Notation.ESCAPED;
    }
}
