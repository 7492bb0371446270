package io.piotree.trace.report;

import java.io.Console;
import java.io.PrintWriter;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A progress bar on one line of a terminal, which it leaves blank. */
public final class Progress implements AutoCloseable {
    private static final int WIDTH = 79;

    private final PrintWriter out;
    private final @Nullable ProgressBar bar;
    /** Guarded by this object's monitor, since the bar draws from a thread of its own. */
    private boolean erased;

    public Progress(PrintWriter out, String task, long total, boolean visible) {
        this.out = out;
        this.bar = visible ? start(task, total) : null;
    }

    /** Whether standard input and output are both a terminal. */
    @SuppressWarnings("SystemConsoleNull") // It is null on JDK 17.
    public static boolean onTerminal() {
        Console console = System.console();
        if (console == null) {
            return false;
        }
        try {
            // From JDK 22 a console may exist without a terminal.
            return Boolean.TRUE.equals(Console.class.getMethod("isTerminal").invoke(console));
        } catch (ReflectiveOperationException e) {
            return true;
        }
    }

    private ProgressBar start(String task, long total) {
        ProgressBar started = new ProgressBarBuilder()
                .setTaskName(task)
                .setInitialMax(total)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(200)
                .continuousUpdate()
                .setConsumer(new DelegatingProgressBarConsumer(this::draw, WIDTH))
                .build();
        started.refresh();
        return started;
    }

    public void stepTo(long done) {
        if (bar != null) {
            bar.stepTo(done);
        }
    }

    private synchronized void draw(String line) {
        if (!erased) {
            out.print("\r" + line + "\r");
            out.flush();
        }
    }

    private synchronized void erase() {
        draw(" ".repeat(WIDTH));
        erased = true;
    }

    @Override
    public void close() {
        if (bar != null) {
            bar.close();
            erase();
        }
    }
}
