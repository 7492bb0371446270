/**
 * Reads and writes traces, as text and in binary. {@code TraceFiles} is the way in and out, and a {@code Trace} is one
 * that has been checked from end to end. Not API.
 */
@NullMarked
package io.piotree.trace.format;

import org.jspecify.annotations.NullMarked;
