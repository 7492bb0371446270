/** States as objects: their serializers, their layouts in a table, and timers. It uses {@code store}. Not API. */
@NullMarked
package io.piotree.flink.state;

import org.jspecify.annotations.NullMarked;
