package dev.lapse.quorum;

import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.Progress;
import dev.lapse.host.Clock;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Tells who is up. The log has an entry every second, so a member whose commits stand still for long is not. */
final class Sightings {
    private static final long MAX_SILENT_MILLIS = 3000;

    private record Sighting(long commitIndex, long nanos) {}

    private final Clock clock;
    private final Map<MemberAddress, Sighting> latest = new HashMap<>();

    Sightings(Clock clock) {
        this.clock = clock;
    }

    /** In order of name. Call it a few times a second, also when no one asks. */
    List<QuorumStatus.Member> of(List<Progress> members, MemberAddress self, long commitIndex) {
        latest.keySet().retainAll(members.stream().map(Progress::member).toList());
        return members.stream()
                .sorted(Comparator.comparing(progress -> progress.member().name()))
                .map(progress -> describe(progress, progress.member().equals(self), commitIndex))
                .toList();
    }

    private QuorumStatus.Member describe(Progress progress, boolean isSelf, long commitIndex) {
        Sighting now = new Sighting(progress.commitIndex(), clock.nanos());
        Sighting seen = latest.merge(
                progress.member(), now, (before, unused) -> now.commitIndex() > before.commitIndex() ? now : before);
        long silentMillis = isSelf ? 0 : TimeUnit.NANOSECONDS.toMillis(now.nanos() - seen.nanos());
        boolean up = isSelf || (progress.commitIndex() >= 0 && silentMillis < MAX_SILENT_MILLIS);
        long lag = Math.max(0, commitIndex - Math.max(progress.storedIndex(), progress.commitIndex()));
        return new QuorumStatus.Member(progress.member(), progress.votes(), up, lag, silentMillis);
    }
}
