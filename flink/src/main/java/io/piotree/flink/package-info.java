/** A state backend for Apache Flink. Start at {@link io.piotree.flink.PioStateBackendFactory}. */
@NullMarked
package io.piotree.flink;

import org.jspecify.annotations.NullMarked;
