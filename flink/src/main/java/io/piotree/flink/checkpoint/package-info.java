/** Checkpoints, savepoints and restores. It uses {@code state} and {@code store}. Not API. */
@NullMarked
package io.piotree.flink.checkpoint;

import org.jspecify.annotations.NullMarked;
