package dev.lapse.ratis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.UUID;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.jspecify.annotations.Nullable;

/**
 * Whose a folder is.
 *
 * @param quorumId null until it belongs to a quorum
 * @param founders the members before the first entry. Empty in a member that was added later
 */
record Identity(MemberId self, @Nullable String quorumId, List<MemberId> founders) {
    static String newQuorumId() {
        return MemberId.randomHex(20);
    }

    static Identity parse(List<String> lines) {
        return new Identity(
                MemberId.parse(lines.get(0)),
                lines.get(1).isEmpty() ? null : lines.get(1),
                Words.split(lines.get(2), MemberId::parse));
    }

    List<String> lines() {
        return List.of(self.toString(), quorumId == null ? "" : quorumId, Words.join(founders));
    }

    RaftGroupId groupId() {
        return RaftGroupId.valueOf(
                UUID.nameUUIDFromBytes(requireNonNull(quorumId).getBytes(UTF_8)));
    }

    RaftGroup group() {
        return RaftGroup.valueOf(
                groupId(), founders.stream().map(MemberId::peer).toList());
    }
}
