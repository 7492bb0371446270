package io.piotree.baselines.flash;

/** The nodes of a conventional B+-tree: changed in the pool, and written whole when they leave it. */
class SortedNodes implements NodeStore {
    final Images images;

    SortedNodes(Images images) {
        this.images = images;
    }

    @Override
    public int createRoot(SortedNode root) {
        return images.add(root);
    }

    @Override
    public SortedNode read(int id) {
        return (SortedNode) images.get(id);
    }

    @Override
    public boolean put(int id, int key, byte[] payload) {
        SortedNode node = read(id);
        if (!node.hasRoomFor(key)) {
            return false;
        }
        node.put(key, payload);
        return true;
    }

    @Override
    public void remove(int leaf, int key) {
        read(leaf).remove(key);
    }

    @Override
    public Split split(int id) {
        SortedNode left = read(id);
        SortedNode right = left.splitOff(left.count() / 2);
        return new Split(right.key(0), images.add(right));
    }

    @Override
    public void cleanse() {}

    @Override
    public void evictAll() {
        images.evictAll();
    }
}
