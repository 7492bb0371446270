/**
 * Captures and replays traces of PostgreSQL's index operations. {@link io.piotree.trace.Main} is the command line and
 * {@link io.piotree.trace.TraceReplay} the way in for programs; the subpackages are not API.
 *
 * <p>A trace travels one way. {@code tpcc} drives a server that {@code postgres} has started, and {@code recording}
 * makes operations of its logs. {@code format} writes and reads them, {@code replay} applies them to an index, and
 * {@code report} shows the outcome.
 */
@NullMarked
package io.piotree.trace;

import org.jspecify.annotations.NullMarked;
