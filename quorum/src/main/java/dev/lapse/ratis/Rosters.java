package dev.lapse.ratis;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;

/** The committed changes of members, from the last one in the snapshot on. */
final class Rosters {
    private final NavigableMap<Long, LogEntryProto> changes = new ConcurrentSkipListMap<>();

    /** An entry that makes this the only member. */
    static LogEntryProto alone(MemberId member, TermIndex at) {
        return entry(
                at,
                RaftConfigurationProto.newBuilder()
                        .addPeers(member.peer().getRaftPeerProto())
                        .build());
    }

    static LogEntryProto entry(TermIndex at, RaftConfigurationProto members) {
        return LogEntryProto.newBuilder()
                .setTerm(at.getTerm())
                .setIndex(at.getIndex())
                .setConfigurationEntry(members)
                .build();
    }

    /** In the middle of a change, both the old and the new. */
    static List<MemberId> membersOf(LogEntryProto change) {
        RaftConfigurationProto members = change.getConfigurationEntry();
        return Stream.concat(members.getPeersList().stream(), members.getOldPeersList().stream())
                .map(peer -> MemberId.parse(peer.getId().toStringUtf8()))
                .distinct()
                .toList();
    }

    void add(LogEntryProto change) {
        changes.put(change.getIndex(), change);
    }

    @Nullable
    LogEntryProto at(long index) {
        Map.Entry<Long, LogEntryProto> change = changes.floorEntry(index);
        return change == null ? null : change.getValue();
    }

    void forgetBefore(LogEntryProto change) {
        changes.headMap(change.getIndex()).clear();
    }
}
