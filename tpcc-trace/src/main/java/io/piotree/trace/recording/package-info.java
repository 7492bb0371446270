/**
 * Turns the logs of the PostgreSQL module into a trace. Their lines are described in {@code piotree_trace.h}. The logs
 * may be far larger than memory, so a piotree store does the sorting: {@code LogReader} files each event under its
 * entry, {@code Histories} works out when each entry came and went, and {@code Timeline} gives it all back in order.
 * Not API.
 */
@NullMarked
package io.piotree.trace.recording;

import org.jspecify.annotations.NullMarked;
