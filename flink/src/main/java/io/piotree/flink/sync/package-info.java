/** Flink's synchronous state API. It uses {@code checkpoint} and what that does. Not API. */
@NullMarked
package io.piotree.flink.sync;

import org.jspecify.annotations.NullMarked;
