package dev.lapse.quorum;

import dev.lapse.config.MemberAddress;
import java.util.List;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * A member's view of its quorum at one instant, for those who watch it.
 *
 * @param id null until it belongs to a quorum
 * @param primary null while it knows of none
 * @param trouble why it cannot tell of the data now, and null if it can
 * @param appliedIndex the last entry of the log that its data has
 * @param uncommittedBytes the effects that it has made and a majority does not have yet
 * @param elections the changes of primary that it has seen since it started
 * @param commitMicros the time from offering an entry to its commit, for those that it offered; a copy
 * @param clockOffsetMillis the quorum's time less this machine's
 * @param members all of them, this one included, in order of name
 */
public record QuorumStatus(
        String name,
        @Nullable String id,
        MemberAddress self,
        @Nullable MemberAddress primary,
        @Nullable String trouble,
        long term,
        long commitIndex,
        long appliedIndex,
        long snapshotIndex,
        long uncommittedBytes,
        long elections,
        Histogram commitMicros,
        long clockOffsetMillis,
        List<Member> members) {
    /**
     * One member, as this one sees it.
     *
     * @param votes false while it is being added
     * @param up whether it has been seen to commit in the last few seconds
     * @param lagEntries how many committed entries it is not known to have
     * @param silentMillis since it was last seen to commit, or since this member first knew of it
     */
    public record Member(MemberAddress address, boolean votes, boolean up, long lagEntries, long silentMillis) {}

    /** Whether it is the primary, and serves as that. */
    public boolean isPrimary() {
        return self.equals(primary);
    }

    /** How many more members can be lost before writes stop. It is negative without a majority. */
    public long spareMembers() {
        List<Member> voters = members.stream().filter(Member::votes).toList();
        return voters.stream().filter(Member::up).count() - (voters.size() / 2 + 1);
    }

    /** The other members that could take over. */
    Stream<MemberAddress> heirs() {
        return members.stream()
                .filter(member ->
                        member.votes() && member.up() && !member.address().equals(self))
                .map(Member::address);
    }
}
