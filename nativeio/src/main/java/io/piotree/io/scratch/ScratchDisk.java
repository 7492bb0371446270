package io.piotree.io.scratch;

import io.piotree.io.BackendChoice;
import io.piotree.io.Bookmarks;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The files of a disk that is only read, with changes that go to temporary files and last until they are closed. It
 * can make, rename and delete none. Safe across threads.
 */
public final class ScratchDisk implements Disk {
    private final Disk base;
    private final Map<String, Changes> changes = new ConcurrentHashMap<>();

    public ScratchDisk(Disk base) {
        this.base = base;
    }

    @Override
    public Path directory() {
        return base.directory();
    }

    @Override
    public boolean isReadOnly() {
        return false;
    }

    @Override
    public List<String> list() throws IOException {
        return base.list();
    }

    @Override
    public DiskFile open(String name, Access access) throws IOException {
        DiskFile file = base.open(name, access == Access.MAPPED ? Access.BUFFERED : access);
        try {
            long size = file.size();
            return new ScratchFile(file, changes.computeIfAbsent(name, first -> new Changes(size)));
        } catch (IOException | RuntimeException | Error e) {
            file.close();
            throw e;
        }
    }

    @Override
    public void create(String name, int size) {
        throw new UnsupportedOperationException("making " + name);
    }

    @Override
    public void rename(String from, String to) {
        throw new UnsupportedOperationException("renaming " + from);
    }

    @Override
    public void delete(String name) {
        throw new UnsupportedOperationException("deleting " + name);
    }

    @Override
    public void sync() {}

    @Override
    public Closeable lock(String lockFile, String dataFile) throws IOException {
        return base.lock(lockFile, dataFile);
    }

    @Override
    public Bookmarks bookmarks(String name) throws IOException {
        return base.bookmarks(name);
    }

    @Override
    public BackendChoice backend() {
        return base.backend();
    }
}
