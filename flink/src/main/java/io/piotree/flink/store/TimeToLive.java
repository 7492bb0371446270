package io.piotree.flink.store;

import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.runtime.state.ttl.TtlUtils;

/** A state's time to live. Each of its values and elements starts with the time of its last update, in eight bytes. */
public record TimeToLive(long millis, TtlTimeProvider clock, boolean showsExpired) {
    public static TimeToLive of(StateTtlConfig config, TtlTimeProvider clock) {
        return new TimeToLive(
                config.getTimeToLive().toMillis(),
                clock,
                config.getStateVisibility() == StateTtlConfig.StateVisibility.ReturnExpiredIfNotCleanedUp);
    }

    public long now() {
        return clock.currentTimestamp();
    }

    public boolean hides(long updated) {
        return !showsExpired && hasPassed(updated, now());
    }

    boolean hasPassed(long updated, long now) {
        return TtlUtils.expired(updated, millis, now);
    }
}
