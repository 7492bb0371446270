package io.piotree.tree.search;

/** The account of what one scan holds. */
public interface ScanMemory {
    /** For a scan that is counted some other way. */
    ScanMemory UNCOUNTED = new ScanMemory() {
        @Override
        public void add(long bytes) {}

        @Override
        public boolean isShort() {
            return false;
        }
    };

    /** It holds so much more, or less. */
    void add(long bytes);

    /** Whether scans hold so much that this one should not read ahead. */
    boolean isShort();
}
