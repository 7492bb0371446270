/** Finds PostgreSQL, builds the recording module for it, and runs a private server. Not API. */
@NullMarked
package io.piotree.trace.postgres;

import org.jspecify.annotations.NullMarked;
