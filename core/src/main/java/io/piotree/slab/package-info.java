/**
 * Memory off the heap, in blocks that one thread moves, swaps out and frees while any others read them. It may use
 * {@code entry} and {@code storage}.
 */
@NullMarked
package io.piotree.slab;

import org.jspecify.annotations.NullMarked;
