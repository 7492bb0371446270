package io.piotree.jmh.tables;

import io.piotree.PioStore;
import io.piotree.jmh.system.Processes;
import java.nio.file.Path;
import java.util.List;

/**
 * What a default open costs a new JVM, which has yet to load anything of the store's. The times run from the call.
 *
 * @param putMillis until a tree has been found or made, and a put has returned
 */
record FirstOpen(double openMillis, double putMillis) {
    static FirstOpen inNewJvm(Path directory, List<String> flags) {
        String output =
                Processes.output("a first open", Processes.java(flags, FirstOpen.class, List.of(directory.toString())));
        String[] nanos = output.substring(output.lastIndexOf("took ")).split("\\s+", -1);
        return new FirstOpen(Long.parseLong(nanos[1]) / 1e6, Long.parseLong(nanos[2]) / 1e6);
    }

    public static void main(String[] arguments) {
        long start = System.nanoTime();
        try (PioStore store = PioStore.open(Path.of(arguments[0]))) {
            long opened = System.nanoTime();
            store.tree("first").put(new byte[16], new byte[100]);
            long put = System.nanoTime();
            System.out.println("took " + (opened - start) + " " + (put - start));
        }
    }
}
