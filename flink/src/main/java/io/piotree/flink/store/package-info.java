/** One subtask's state as bytes: its store, a table for each state, and the journal of their writes. Not API. */
@NullMarked
package io.piotree.flink.store;

import org.jspecify.annotations.NullMarked;
