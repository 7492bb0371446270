package io.piotree.sim;

import io.piotree.io.Backend;
import io.piotree.io.BackendChoice;
import io.piotree.io.Bookmarks;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
import io.piotree.io.LockedException;
import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * A directory in memory that follows the fault model. A crash gives a new disk and leaves this one running, so one
 * history can be crashed at every step. All chance comes from the seed.
 */
public final class SimulatedDisk implements Disk {
    /** Sees each operation before it happens, and says what goes wrong with it. */
    public interface Observer {
        Fault before(Io io);
    }

    /** A creation, which also deletes any file of that name; a rename; or with no inode, a deletion. */
    private record Link(String from, String to, Inode inode) {
        void applyTo(Map<String, Inode> names) {
            names.remove(from);
            if (inode != null) {
                names.put(to, inode);
            }
        }
    }

    private record Stretch(String name, long from, long to) {}

    private final int alignment;
    private final int tearUnit;
    private final SplittableRandom random;
    private final Map<String, Inode> names = new TreeMap<>();
    private final Map<String, Inode> durableNames = new TreeMap<>();
    private final List<Link> unsyncedLinks = new ArrayList<>();
    private final Bookmarks bookmarks = new SimulatedBookmarks();
    private volatile Observer observer = io -> Fault.NONE;
    private long capacity = Long.MAX_VALUE;
    private long bytesRead;
    private Stretch unreadable = new Stretch("", 0, 0);
    private int openFiles;
    private boolean locked;
    private volatile boolean readOnly;

    volatile long nanoTime;
    volatile Runnable beforeSubmit = () -> {};

    public SimulatedDisk(long seed, int alignment, int tearUnit) {
        this.random = new SplittableRandom(seed);
        this.alignment = alignment;
        this.tearUnit = tearUnit;
    }

    public SimulatedDisk() {
        this(1, 512, 4096);
    }

    /** The action runs as each batch is submitted, and may throw. */
    public void beforeEachBatch(Runnable action) {
        beforeSubmit = action;
    }

    public void observe(Observer next) {
        observer = next;
    }

    /** From now on each read of these bytes fails, as one of a bad sector does. It replaces any earlier range. */
    public synchronized void setUnreadable(String name, long from, long to) {
        unreadable = new Stretch(name, from, to);
    }

    /** Its clock stands still but for this. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the monitor.
    public synchronized void pass(Duration time) {
        nanoTime += time.toNanos();
    }

    /** From now on anything but a read fails the test. */
    public SimulatedDisk readOnly() {
        readOnly = true;
        return this;
    }

    @Override
    public boolean isReadOnly() {
        return readOnly;
    }

    public synchronized void setCapacity(long bytes) {
        capacity = bytes;
    }

    public synchronized long usedBytes() {
        return names.values().stream().mapToLong(Inode::size).sum();
    }

    public synchronized long bytesRead() {
        return bytesRead;
    }

    public synchronized int openFiles() {
        return openFiles;
    }

    public synchronized SimulatedDisk afterKill() {
        SimulatedDisk next = successor();
        Map<Inode, Inode> copies = new HashMap<>();
        UnaryOperator<Inode> copy =
                inode -> inode == null ? null : copies.computeIfAbsent(inode, absent -> inode.afterKill(random));
        names.forEach((name, inode) -> next.names.put(name, copy.apply(inode)));
        durableNames.forEach((name, inode) -> next.durableNames.put(name, copy.apply(inode)));
        unsyncedLinks.forEach(link -> next.unsyncedLinks.add(new Link(link.from, link.to, copy.apply(link.inode))));
        return next;
    }

    public synchronized SimulatedDisk afterPowerLoss() {
        SimulatedDisk next = successor();
        next.names.putAll(durableNames);
        for (Link link : unsyncedLinks) {
            if (random.nextBoolean()) {
                link.applyTo(next.names);
            }
        }
        next.names.replaceAll((name, inode) -> inode.afterPowerLoss(random));
        next.durableNames.putAll(next.names);
        return next;
    }

    /** Power loss that spares nothing: every unsynced unit is garbage, and all unsynced growth and names are gone. */
    public synchronized SimulatedDisk afterWorstPowerLoss() {
        SimulatedDisk next = successor();
        durableNames.forEach((name, inode) -> next.names.put(name, inode.afterWorstPowerLoss(random)));
        next.durableNames.putAll(next.names);
        return next;
    }

    /** The same files, copied to a device of other sizes. */
    public synchronized SimulatedDisk movedTo(int otherAlignment, int otherTearUnit) {
        SimulatedDisk other = new SimulatedDisk(random.nextLong(), otherAlignment, otherTearUnit);
        names.keySet().forEach(name -> other.replace(name, contents(name)));
        return other;
    }

    public synchronized byte[] contents(String name) {
        ByteBuffer bytes = ByteBuffer.allocate((int) names.get(name).size());
        names.get(name).read(0, bytes);
        return bytes.array();
    }

    /** Changes a file behind the store's back, durably. Null deletes it. */
    public synchronized void replace(String name, byte[] contents) {
        if (contents == null) {
            names.remove(name);
            durableNames.remove(name);
            return;
        }
        Inode inode = names.computeIfAbsent(name, absent -> new Inode(tearUnit));
        inode.resize(0);
        inode.write(0, contents);
        inode.sync();
        durableNames.put(name, inode);
    }

    /** Overwrites some bytes behind the store's back. */
    public synchronized void overwrite(String name, long position, byte[] bytes) {
        names.get(name).write(position, bytes);
        names.get(name).sync();
    }

    @Override
    public Path directory() {
        return Path.of("simulated");
    }

    @Override
    public synchronized List<String> list() {
        return List.copyOf(names.keySet());
    }

    @Override
    public void create(String name, int size) throws IOException {
        Inode inode = new Inode(tearUnit);
        changeDirectory(() -> link(new Link(name, name, inode)));
        try (DiskFile file = open(name, Access.BUFFERED)) {
            file.grow(size);
        }
    }

    @Override
    public synchronized DiskFile open(String name, Access access) throws IOException {
        if (!names.containsKey(name)) {
            throw new NoSuchFileException(name);
        }
        openFiles++;
        return new SimulatedFile(this, name, names.get(name), access == Access.DIRECT ? alignment : 1, tearUnit);
    }

    @Override
    public void rename(String from, String to) throws IOException {
        changeDirectory(() -> link(new Link(from, to, names.get(from))));
    }

    @Override
    public void delete(String name) throws IOException {
        changeDirectory(() -> link(new Link(name, name, null)));
    }

    @Override
    public void sync() throws IOException {
        changeDirectory(() -> {
            unsyncedLinks.forEach(link -> link.applyTo(durableNames));
            unsyncedLinks.clear();
        });
    }

    @Override
    public synchronized Closeable lock(String lockFile, String dataFile) throws IOException {
        if (locked) {
            throw new LockedException(directory(), "this process");
        }
        locked = true;
        return () -> locked = false;
    }

    @Override
    public Bookmarks bookmarks(String name) {
        return bookmarks;
    }

    /** The same directory, as another process sees it that only reads. The observer hears of its reads too. */
    public Disk forFollower() {
        return (Disk) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Disk.class}, (proxy, method, arguments) -> {
                    try {
                        return switch (method.getName()) {
                            case "isReadOnly" -> true;
                            case "directory", "list", "open", "bookmarks", "backend" -> method.invoke(this, arguments);
                            default -> throw new AssertionError("a follower calls " + method.getName());
                        };
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    @Override
    public BackendChoice backend() {
        return new BackendChoice(Backend.PORTABLE, "simulated");
    }

    /** Called with no lock held, so an observer may block, or use the disk. */
    Fault before(Io.Type type, String file) {
        if (readOnly && type != Io.Type.READ) {
            throw new AssertionError(type + " of " + file + " on a read-only disk");
        }
        return observer.before(new Io(type, file));
    }

    SplittableRandom random() {
        return random;
    }

    boolean isUnreadable(String name, long position, int length) {
        return name.equals(unreadable.name) && position < unreadable.to && unreadable.from < position + length;
    }

    boolean hasRoomFor(long bytes) {
        return bytes <= capacity - usedBytes();
    }

    void countRead(int bytes) {
        bytesRead += bytes;
    }

    void fileClosed() {
        openFiles--;
    }

    private void changeDirectory(Runnable change) throws IOException {
        if (before(Io.Type.DIRECTORY, "") == Fault.EIO) {
            throw new IOException("simulated I/O error in the directory");
        }
        synchronized (this) {
            change.run();
        }
    }

    private void link(Link link) {
        link.applyTo(names);
        unsyncedLinks.add(link);
    }

    private SimulatedDisk successor() {
        SimulatedDisk next = new SimulatedDisk(random.nextLong(), alignment, tearUnit);
        next.capacity = capacity;
        return next;
    }
}
