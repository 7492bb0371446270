/**
 * The change feed's batches, as they are read from the redo log and stored in the archive. It may use {@code version}.
 */
@NullMarked
package io.piotree.engine.feed;

import org.jspecify.annotations.NullMarked;
