/** State stores for Kafka Streams, kept in piotree. Start at {@link io.piotree.kafka.PioStores}. */
@NullMarked
package io.piotree.kafka;

import org.jspecify.annotations.NullMarked;
