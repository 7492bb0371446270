package io.piotree.trace;

import java.util.concurrent.Callable;
import picocli.CommandLine.ParentCommand;

/** One of the commands of {@link Main}. It returns an {@link ExitStatus}. */
abstract class Subcommand implements Callable<Integer> {
    @ParentCommand
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    private Main main;

    final Streams streams() {
        return main.streams;
    }
}
