/** The logs, checkpoints and recovery. A part of piotree, with no API of its own. */
@SuppressWarnings("module") // Its user is built after it.
module io.piotree.recovery {
    requires transitive io.piotree.nativeio;
    requires static org.jspecify;

    exports io.piotree.cipher to
            io.piotree;
    exports io.piotree.recovery to
            io.piotree;
}
