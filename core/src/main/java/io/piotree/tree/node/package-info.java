/**
 * The formats of nodes and leaves, and reading, checking and caching their segments. It may use {@code cache}, and no
 * other package of the tree.
 */
@NullMarked
package io.piotree.tree.node;

import org.jspecify.annotations.NullMarked;
