package dev.lapse.cluster;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.MemberAddress;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A member's view of its cluster, for those who watch it.
 *
 * @param move the slots that this shard is giving away, or null
 */
public record ClusterStatus(List<Shard> shards, @Nullable SlotSet move, int movePercentage) {
    /**
     * One shard. Another's counts are up to half a second old.
     *
     * @param live null if it does not answer
     * @param liveByPrefix those of this member's counted prefixes that it counts too
     */
    public record Shard(
            String id,
            boolean own,
            MemberAddress primary,
            int members,
            int membersUp,
            SlotSet slots,
            @Nullable Long live,
            Map<Bytes, Long> liveByPrefix) {}
}
