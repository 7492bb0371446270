/**
 * Kafka's store interfaces over {@code state}, and how each kind lays out its keys. Not API.
 */
@NullMarked
package io.piotree.kafka.stores;

import org.jspecify.annotations.NullMarked;
