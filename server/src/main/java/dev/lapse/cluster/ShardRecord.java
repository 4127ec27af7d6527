package dev.lapse.cluster;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Digests;
import dev.lapse.config.MemberAddress;
import dev.lapse.quorum.QuorumStatus;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a shard has said of itself. Only its own primary changes it, so the higher version is the later word.
 *
 * @param left whether it has been removed from the cluster
 * @param members its primary first
 * @param down those of them that were not up
 */
record ShardRecord(String id, long version, boolean left, List<MemberAddress> members, Set<MemberAddress> down) {
    static ShardRecord parse(List<String> words) {
        List<String> entries = words.subList(3, words.size());
        return new ShardRecord(
                words.get(0),
                Long.parseLong(words.get(1)),
                words.get(2).equals("left"),
                entries.stream().map(ShardRecord::addressOf).toList(),
                entries.stream()
                        .filter(entry -> entry.startsWith("!"))
                        .map(ShardRecord::addressOf)
                        .collect(Collectors.toSet()));
    }

    /** This one if the status says the same, and otherwise the next version. */
    ShardRecord following(QuorumStatus status, boolean hasLeft) {
        MemberAddress primary = status.primary();
        List<QuorumStatus.Member> voters =
                status.members().stream().filter(QuorumStatus.Member::votes).toList();
        MemberAddress first = primary != null ? primary : members.isEmpty() ? status.self() : members.get(0);
        List<MemberAddress> present = voters.stream()
                .map(QuorumStatus.Member::address)
                .sorted(Comparator.comparing(member -> !member.equals(first)))
                .toList();
        Set<MemberAddress> absent = voters.stream()
                .filter(member -> !member.up())
                .map(QuorumStatus.Member::address)
                .collect(Collectors.toSet());
        return present.isEmpty() || (present.equals(members) && absent.equals(down) && hasLeft == left)
                ? this
                : new ShardRecord(id, version + 1, hasLeft, present, absent);
    }

    MemberAddress primary() {
        return members.get(0);
    }

    /** The forty digits that Redis Cluster knows a node by. */
    String nodeId(MemberAddress member) {
        return Digests.hex("SHA-1", Bytes.of(id + " " + member.name()));
    }

    String format() {
        return id + " " + version + " " + (left ? "left" : "in")
                + members.stream()
                        .map(member -> (down.contains(member) ? " !" : " ") + member)
                        .collect(Collectors.joining());
    }

    private static MemberAddress addressOf(String entry) {
        return MemberAddress.parse(entry.replace("!", ""));
    }
}
