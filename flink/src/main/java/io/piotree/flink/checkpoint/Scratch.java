package io.piotree.flink.checkpoint;

import io.piotree.flink.store.Journal;
import io.piotree.flink.store.Write;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.core.fs.RefCountedFile;

/** The local runs of one checkpoint or restore, which are deleted with it. One thread uses it. */
final class Scratch implements Closeable {
    /** What a write takes of the heap beside its bytes. */
    private static final int OVERHEAD = 72;

    private final Path directory;
    private final Sizes sizes;
    private final CloseableRegistry cancellation;
    private final List<Path> files = new ArrayList<>();

    Scratch(Path directory, Sizes sizes, CloseableRegistry cancellation) {
        this.directory = directory;
        this.sizes = sizes;
        this.cancellation = cancellation;
    }

    /**
     * Those writes of the deltas that a chain's slices lack, as one run. They are fetched one after another, since many
     * streams at once could use up a file system's connections.
     */
    Run fetch(Chain chain, List<Piece> deltas) throws IOException {
        List<Run> runs = new ArrayList<>();
        for (Piece delta : deltas) {
            Path file = newFile();
            try (InputStream in = delta.open(cancellation);
                    OutputStream out = Files.newOutputStream(file)) {
                in.transferTo(out);
            }
            runs.add(chain.unapplied(
                    new RunFile.Reader(delta.toString(), () -> Files.newInputStream(file)), delta.number()));
        }
        return Merge.of(runs);
    }

    /** A journal's writes, as one run. */
    Run sort(List<RefCountedFile> journal) throws IOException {
        List<Run> runs = new ArrayList<>();
        List<Write> chunk = new ArrayList<>();
        long bytes = 0;
        for (RefCountedFile segment : journal) {
            try (DataInputStream in =
                    new DataInputStream(new BufferedInputStream(new FileInputStream(segment.getFile()), 64 << 10))) {
                for (Write write; (write = Journal.read(in)) != null; ) {
                    chunk.add(write);
                    bytes += write.weight() + OVERHEAD;
                    if (bytes >= sizes.sortBytes()) {
                        runs.add(spill(sorted(chunk)));
                        chunk.clear();
                        bytes = 0;
                    }
                }
            }
        }
        runs.add(sorted(chunk));
        while (runs.size() > sizes.deltas()) {
            runs = mergeSome(runs);
        }
        return Merge.of(runs);
    }

    /** Merges neighbours, but no more than it takes for the rest to be merged at once. */
    private List<Run> mergeSome(List<Run> runs) throws IOException {
        List<Run> fewer = new ArrayList<>();
        int next = 0;
        for (int excess;
                (excess = fewer.size() + runs.size() - next - sizes.deltas()) > 0 && next + 1 < runs.size(); ) {
            int end = Math.min(runs.size(), next + Math.min(sizes.deltas(), excess + 1));
            fewer.add(spill(Merge.of(runs.subList(next, end))));
            next = end;
        }
        fewer.addAll(runs.subList(next, runs.size()));
        return fewer;
    }

    private static Run sorted(List<Write> writes) {
        writes.sort((a, b) -> Arrays.compareUnsigned(a.key(), b.key()));
        Iterator<Write> each = writes.iterator();
        return () -> each.hasNext() ? each.next() : null;
    }

    private Run spill(Run run) throws IOException {
        Path file = newFile();
        try (Run folded = new Folded(run);
                OutputStream out = Files.newOutputStream(file);
                RunFile.Writer writer = new RunFile.Writer(out)) {
            for (Write write; (write = folded.next()) != null; ) {
                writer.add(write);
            }
            writer.finish();
        }
        return new RunFile.Reader(
                file.toString(), () -> Files.newInputStream(file, StandardOpenOption.DELETE_ON_CLOSE));
    }

    private Path newFile() throws IOException {
        if (cancellation.isClosed()) {
            throw new IOException("It was cancelled.");
        }
        Path file = Files.createTempFile(directory, "run-", "");
        files.add(file);
        return file;
    }

    @Override
    public void close() throws IOException {
        for (Path file : files) {
            Files.deleteIfExists(file);
        }
    }
}
