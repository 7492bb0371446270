/** An embedded, ordered, crash-safe key-value store. Start at {@link io.piotree.PioStore}. */
@SuppressWarnings("requires-automatic")
module io.piotree {
    requires com.github.luben.zstd_jni;
    requires io.piotree.nativeio;
    requires io.piotree.recovery;

    // Not transitive, or every user would need them in order to compile.
    requires static chronicle.bytes;
    requires static micrometer.core;
    requires static org.jspecify;

    exports io.piotree;
    exports io.piotree.chronicle;
    exports io.piotree.micrometer;
}
