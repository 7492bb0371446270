/** Flink's asynchronous state API. It uses {@code checkpoint} and what that does. Not API. */
@NullMarked
package io.piotree.flink.async;

import org.jspecify.annotations.NullMarked;
