package dev.lapse.replication.replica;

import dev.lapse.config.PrimaryAddress;
import dev.lapse.replication.stream.Context;

/** The questions that accompany one link: what time the primary has, and how far its stream has got. */
final class Probe {
    private final SideChannel channel;
    private final TimeSampler times;
    private final OffsetSampler offsets;

    Probe(Context context, PrimaryAddress primary, Peer link, PrimaryClock clock, Staleness staleness) {
        channel = new SideChannel(context, primary);
        times = new TimeSampler(context, clock);
        offsets = new OffsetSampler(context, link, staleness);
    }

    void linkCameUp() {
        offsets.linkCameUp();
    }

    void advance() {
        String error = channel.readAnswers();
        if (error != null) {
            offsets.turnedAway(error);
        }
        if (channel.isIdle()) {
            times.askIfDue(channel);
            offsets.askIfDue(channel);
        }
    }

    void close() {
        channel.close();
    }
}
