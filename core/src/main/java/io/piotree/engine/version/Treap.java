package io.piotree.engine.version;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** A sorted map that is never changed: a change copies one path. Each key comes with a number that is its own. */
final class Treap<K extends Comparable<K>, V> {
    private record Node<K, V>(
            K key,
            V value,
            int priority,
            @Nullable Node<K, V> left,
            @Nullable Node<K, V> right) {
        Node<K, V> over(@Nullable Node<K, V> newLeft, @Nullable Node<K, V> newRight) {
            return new Node<>(key, value, priority, newLeft, newRight);
        }
    }

    private final @Nullable Node<K, V> root;

    Treap() {
        this(null);
    }

    private Treap(@Nullable Node<K, V> root) {
        this.root = root;
    }

    boolean isEmpty() {
        return root == null;
    }

    @Nullable
    V get(K key) {
        for (Node<K, V> node = root; node != null; ) {
            int order = key.compareTo(node.key);
            if (order == 0) {
                return node.value;
            }
            node = order < 0 ? node.left : node.right;
        }
        return null;
    }

    /** With a null value, it is without the key. */
    Treap<K, V> with(K key, int number, @Nullable V value) {
        if (value == null) {
            return get(key) == null ? this : new Treap<>(remove(requireNonNull(root), key));
        }
        // The numbers may come in any order, but their hashes are as if by chance, which keeps it shallow.
        int priority = new SplittableRandom(number).nextInt();
        return new Treap<>(put(root, new Node<>(key, value, priority, null, null)));
    }

    /** The values of this key and the greater ones, in order. */
    Iterable<V> from(K key) {
        return () -> new Walk<>(root, key);
    }

    private static <K extends Comparable<K>, V> Node<K, V> put(@Nullable Node<K, V> node, Node<K, V> added) {
        if (node == null) {
            return added;
        }
        int order = added.key.compareTo(node.key);
        if (order == 0) {
            return added.over(node.left, node.right);
        }
        Node<K, V> child = put(order < 0 ? node.left : node.right, added);
        if (child.priority <= node.priority) {
            return order < 0 ? node.over(child, node.right) : node.over(node.left, child);
        }
        return order < 0
                ? child.over(child.left, node.over(child.right, node.right))
                : child.over(node.over(node.left, child.left), child.right);
    }

    private static <K extends Comparable<K>, V> @Nullable Node<K, V> remove(Node<K, V> node, K key) {
        int order = key.compareTo(node.key);
        if (order == 0) {
            return join(node.left, node.right);
        }
        return order < 0
                ? node.over(remove(requireNonNull(node.left), key), node.right)
                : node.over(node.left, remove(requireNonNull(node.right), key));
    }

    private static <K, V> @Nullable Node<K, V> join(@Nullable Node<K, V> low, @Nullable Node<K, V> high) {
        if (low == null || high == null) {
            return low == null ? high : low;
        }
        return low.priority >= high.priority
                ? low.over(low.left, join(low.right, high))
                : high.over(join(low, high.left), high.right);
    }

    private static final class Walk<K extends Comparable<K>, V> implements Iterator<V> {
        private final Deque<Node<K, V>> pending = new ArrayDeque<>();
        private final K from;

        Walk(@Nullable Node<K, V> root, K from) {
            this.from = from;
            descend(root);
        }

        @Override
        public boolean hasNext() {
            return !pending.isEmpty();
        }

        @Override
        public V next() {
            Node<K, V> node = pending.pop();
            descend(node.right);
            return node.value;
        }

        private void descend(@Nullable Node<K, V> top) {
            for (Node<K, V> node = top; node != null; ) {
                boolean wanted = node.key.compareTo(from) >= 0;
                if (wanted) {
                    pending.push(node);
                }
                node = wanted ? node.left : node.right;
            }
        }
    }
}
