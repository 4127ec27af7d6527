package dev.lapse.ratis;

import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcFactory;
import org.apache.ratis.grpc.server.GrpcServicesImpl;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServer.Division;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;

/** Ratis's gRPC transport, with this package's parts put in. Public because Ratis makes it from its name. */
public final class Transport implements RpcType {
    private static final String PARTS = Parts.class.getName();

    record Parts(
            Seat seat,
            MemberFolder folder,
            Gate gate,
            Links links,
            Followers followers,
            Lease lease,
            Snapshots snapshots) {
        void addTo(Parameters parameters) {
            parameters.put(PARTS, this, Parts.class);
        }
    }

    @Override
    public String name() {
        return Transport.class.getName();
    }

    @Override
    public RpcFactory newFactory(Parameters parameters) {
        Parts parts = parameters.getNonNull(PARTS, Parts.class);
        GrpcFactory grpc = new GrpcFactory(parameters);
        return new ServerFactory() {
            @Override
            public RpcType getRpcType() {
                return Transport.this;
            }

            @Override
            public RaftServerRpc newRaftServerRpc(RaftServer server) {
                return new PeerRpc(
                        (GrpcServicesImpl) grpc.newRaftServerRpc(parts.gate().before(server)), parts);
            }

            @Override
            public LogAppender newLogAppender(Division leader, LeaderState state, FollowerInfo follower) {
                Exchanges exchanges = new Exchanges(state, leader.getInfo().getCurrentTerm(), parts.lease());
                return new Appender(leader, exchanges, follower, parts);
            }
        };
    }
}
