package dev.lapse.ratis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.lapse.consensus.Consensus;
import dev.lapse.consensus.Setup;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.LeaderElection;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.server.RaftServerConfigKeys.RetryCache;
import org.apache.ratis.server.RaftServerConfigKeys.Rpc;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** Ratis's settings. */
final class Tuning {
    static final int FLOW_CONTROL_WINDOW = 4 << 20;

    /** Hardly more than one entry, since a follower hears nothing else while a batch is on its way. */
    private static final int BATCH = Consensus.MAX_ENTRY_BYTES + (4 << 10);

    private static final int SEGMENT = 8 << 20;
    private static final TimeDuration NEVER = TimeDuration.valueOf(36_500, TimeUnit.DAYS);

    /** How long a member waits for a leader before it first stands for election. */
    enum FirstElection {
        ALONE(1, 10),
        FOUNDING(150, Timing.ELECTION_MIN),
        /** Members that have been running keep better time, so they get the first chance. */
        RESTARTED(2 * Timing.ELECTION_MAX, 3 * Timing.ELECTION_MAX);

        private final int min;
        private final int max;

        FirstElection(int min, int max) {
            this.min = min;
            this.max = max;
        }

        void applyTo(RaftProperties properties) {
            Rpc.setFirstElectionTimeoutMin(properties, millis(min));
            Rpc.setFirstElectionTimeoutMax(properties, millis(max));
        }
    }

    private Tuning() {}

    static RaftProperties of(Setup setup) {
        RaftProperties properties = new RaftProperties();
        network(properties, setup);
        times(properties);
        log(properties);
        return properties;
    }

    /** For once the server is built. Its division reads the same setting for another purpose. */
    static void forDivision(RaftProperties properties, Path folder) {
        RaftServerConfigKeys.setStorageDir(properties, List.of(folder.toFile()));
        // A leader that has lost its majority would stand back for this long, though it may be the only one that can
        // win.
        LeaderElection.setLeaderStepDownWaitTime(properties, TimeDuration.ZERO);
    }

    private static void network(RaftProperties properties, Setup setup) {
        properties.set(RaftConfigKeys.Rpc.TYPE_KEY, Transport.class.getName());
        GrpcConfigKeys.Server.setHost(properties, setup.listenHost());
        GrpcConfigKeys.Server.setPort(properties, setup.listenPort());
        // A second connection for heartbeats could not be opened ahead of an election.
        GrpcConfigKeys.Server.setHeartbeatChannel(properties, false);
        GrpcConfigKeys.Client.setWorkerGroupSize(properties, 1);
        GrpcConfigKeys.setMessageSizeMax(properties, SizeInBytes.valueOf(2 * BATCH));
        GrpcConfigKeys.setFlowControlWindow(properties, SizeInBytes.valueOf(FLOW_CONTROL_WINDOW));
    }

    private static void times(RaftProperties properties) {
        Rpc.setTimeoutMin(properties, millis(Timing.ELECTION_MIN));
        Rpc.setTimeoutMax(properties, millis(Timing.ELECTION_MAX));
        Rpc.setSlownessTimeout(properties, millis(Timing.ANSWER));
        // After a pause Ratis would step down, even with nobody to take over, and after a minute's it would shut down.
        LeaderElection.setLeaderStepDownWaitTime(properties, NEVER);
        RaftServerConfigKeys.setCloseThreshold(properties, NEVER);
        RaftServerConfigKeys.setStagingTimeout(properties, millis(SnapshotSender.PATIENCE_MILLIS));
        RaftServerConfigKeys.setStagingCatchupGap(properties, 32);
        // Nothing is ever offered twice.
        RetryCache.setExpiryTime(properties, millis(Timing.ANSWER));
        Log.Appender.setWaitTimeMin(properties, TimeDuration.ZERO);
        Log.Appender.setRetryPolicy(properties, "1ms,5, 100ms," + Integer.MAX_VALUE);
    }

    private static void log(RaftProperties properties) {
        Log.setLogMetadataEnabled(properties, false);
        // On two cores it starts a thread for every entry. The Gate keeps appends in order instead.
        Log.setAppendEntriesComposeEnabled(properties, false);
        Log.Appender.setBufferByteLimit(properties, SizeInBytes.valueOf(BATCH));
        Log.setWriteBufferSize(properties, SizeInBytes.valueOf(BATCH + Long.BYTES));
        Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(SEGMENT));
        Log.setPreallocatedSize(properties, SizeInBytes.ONE_MB);
        Log.setSegmentCacheNumMax(properties, 2);
        Log.setSegmentCacheSizeMax(properties, SizeInBytes.valueOf(3 * SEGMENT));
        Log.setPurgeGap(properties, 1);
    }

    private static TimeDuration millis(long millis) {
        return TimeDuration.valueOf(millis, MILLISECONDS);
    }
}
