/** Indexes and the operations on them, with keys encoded so that byte order is the index's order. Not API. */
@NullMarked
package io.piotree.trace.model;

import org.jspecify.annotations.NullMarked;
