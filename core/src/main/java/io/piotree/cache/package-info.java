/**
 * A cache off the heap: items are appended to slabs, found through a hash index, and evicted a slab at a time. It knows
 * nothing of what they hold, and uses no other package of {@code core}.
 */
@NullMarked
package io.piotree.cache;

import org.jspecify.annotations.NullMarked;
