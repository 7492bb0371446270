/** Runs the clients of a workload side by side, and times them. It uses only the JDK. */
@NullMarked
package io.piotree.instruments.threads;

import org.jspecify.annotations.NullMarked;
