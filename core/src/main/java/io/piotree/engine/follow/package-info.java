/**
 * A store that another process writes. {@link io.piotree.engine.follow.Follower} makes its versions from that one's
 * journal, and the read path serves them as any others. It may use {@code version}, {@code memory}, {@code config},
 * {@code commit} and {@code flush}.
 */
@NullMarked
package io.piotree.engine.follow;

import org.jspecify.annotations.NullMarked;
