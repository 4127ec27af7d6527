package dev.lapse.quorum;

import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.Progress;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Waits;
import dev.lapse.host.Clock;
import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.Durability;
import java.util.stream.Stream;

/** What {@code WAIT} and {@code WAITAOF} count in a quorum. A majority has each write by its reply; the rest follow soon. */
final class MemberDisks implements Durability {
    private static final long POLL_NANOS = 500_000;

    /** A member that takes longer is down or far behind, and the usual timers' turns will do. */
    private static final long EAGER_NANOS = 100_000_000;

    private final Waits waits;
    private final Clock clock;
    private final Quorum quorum;
    private long askedNanos;

    MemberDisks(Engine engine, Quorum quorum) {
        this.waits = engine.waits();
        this.clock = engine.host().clock();
        this.quorum = quorum;
    }

    @Override
    public boolean isLogOn() {
        return true;
    }

    @Override
    public boolean isDurableAt(long position) {
        return storing(position).anyMatch(quorum.self()::equals);
    }

    @Override
    public int membersAt(long position) {
        return (int) storing(position)
                .filter(member -> !member.equals(quorum.self()))
                .count();
    }

    @Override
    public void requestSync() {
        askMembers();
    }

    @Override
    public void askMembers() {
        askedNanos = clock.nanos();
    }

    /** The log does not wake the engine for a member that is not needed for the majority. */
    long poll(TimeSlice unused) {
        return waits.isEmpty() || clock.nanos() - askedNanos > EAGER_NANOS ? TimeSlice.IDLE : POLL_NANOS;
    }

    private Stream<MemberAddress> storing(long position) {
        Member member = quorum.member();
        Reign reign = quorum.reign();
        long index = reign == null ? -1 : reign.indexAt(position);
        return member == null || index < 0
                ? Stream.empty()
                : member.consensus.members().stream()
                        .filter(progress -> progress.storedIndex() >= index)
                        .map(Progress::member);
    }
}
