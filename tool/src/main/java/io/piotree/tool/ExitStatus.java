package io.piotree.tool;

/** What the process exits with. */
final class ExitStatus {
    static final int OK = 0;
    static final int ABSENT = 1;
    static final int REFUSED = 2;
    static final int FAILED = 3;
    static final int DAMAGED = 4;
    /** As if SIGPIPE had ended it, which is what a pipeline expects. */
    static final int PIPE_CLOSED = 141;

    private ExitStatus() {}
}
