package io.piotree.baselines.flash;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Function;

/** Node images by id: a write-back buffer pool over a translation layer. */
final class Images {
    private final Translation translation;
    private final BufferPool<Image> pool;
    private final Deque<Integer> freeIds = new ArrayDeque<>();
    private int nextId;

    Images(Translation translation, int frames, Function<byte[], Image> decoder) {
        this.translation = translation;
        pool = new BufferPool<>(
                frames, id -> decoder.apply(translation.read(id)), (image, id) -> image.save(id, translation));
    }

    /** A change to the image counts only if it is made before the next call. */
    Image get(int id) {
        return pool.get(id);
    }

    int add(Image image) {
        int id = freeIds.isEmpty() ? nextId++ : freeIds.pop();
        replace(id, image);
        return id;
    }

    void replace(int id, Image image) {
        image.dirty = true;
        pool.put(id, image);
    }

    void free(int id) {
        pool.drop(id);
        translation.trim(id);
        freeIds.push(id);
    }

    void evictAll() {
        pool.evictAll();
    }
}
