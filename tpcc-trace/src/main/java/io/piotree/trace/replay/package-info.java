/** Applies a trace to an index structure, on one thread or many, and times and checks it. Not API. */
@NullMarked
package io.piotree.trace.replay;

import org.jspecify.annotations.NullMarked;
