/** The paper's operation queue (OPQ): the writes that are logged but not yet in the leaves, in slabs. Not API. */
@NullMarked
package io.piotree.opq;

import org.jspecify.annotations.NullMarked;
