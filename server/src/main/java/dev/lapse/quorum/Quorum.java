package dev.lapse.quorum;

import static java.util.Objects.requireNonNull;

import dev.lapse.acl.Users;
import dev.lapse.bytes.Bytes;
import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.config.MemberAddress;
import dev.lapse.config.QuorumSettings;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.consensus.ConsensusProvider;
import dev.lapse.consensus.Setup;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.host.Disk;
import dev.lapse.loop.TimeSlice;
import dev.lapse.persistence.Persistence;
import dev.lapse.persistence.ReplicationPosition;
import dev.lapse.persistence.ReplicationState;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.replication.ReplicationStatus;
import dev.lapse.replication.primary.Replicas;
import dev.lapse.replication.primary.SyncCommands;
import dev.lapse.replication.primary.WaitCommands;
import dev.lapse.replication.stream.Context;
import dev.lapse.replication.stream.History;
import dev.lapse.resp.ErrorReply;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The way in to this package. It takes the place of {@code Replication} on a server that is a member. */
public final class Quorum {
    /** Looking at the status this often is also what notices who is up. */
    private static final long WATCH_MILLIS = 250;

    private final Context context;
    private final Engine engine;
    private final Disk disk;
    private final ConsensusProvider provider;
    private final MemberFile file;
    private final QuorumClock clock;
    private final SharedUsers users;
    private final Replicas replicas;
    private final QuorumReport report;
    private SharedState shared = new NoSharedState();
    private @Nullable Founding founding;
    private @Nullable Member member;

    public Quorum(Engine engine, Persistence persistence, Users allUsers, ConsensusProvider provider) {
        this.engine = engine;
        this.provider = provider;
        disk = requireNonNull(persistence.disk());
        context = Context.of(engine, persistence);
        file = new MemberFile(disk, engine.host().workers().lane("member"));
        clock = new QuorumClock(engine.keyspace(), engine.host().clock(), file);
        users = new SharedUsers(allUsers, engine, file);
        replicas = new Replicas(context);
        report = new QuorumReport(context, replicas, clock, this);

        MemberDisks disks = new MemberDisks(engine, this);
        Sentinel sentinel = new Sentinel(engine.pubSub(), this::status);
        report.install();
        sentinel.declare(engine.commands());
        new QuorumCommands(engine.host().workers(), this).declare(engine.commands());
        new SyncCommands(context, replicas, new Followable()).declare();
        new WaitCommands(engine.waits(), replicas, context.history(), disks).declare(engine.commands());
        persistence.useReplication(new Saved());
        engine.dispatcher().screenWith(this::admit);
        engine.chores().add(slice -> member == null ? TimeSlice.IDLE : member.work(slice));
        engine.chores().add(disks::poll);
        engine.timers().every(WATCH_MILLIS, sentinel::announce);
        context.role().onChange(() -> engine.timers().after(0, sentinel::announce));
        engine.lifecycle().onClose(() -> Optional.ofNullable(member).ifPresent(Member::close));
    }

    /** Whether these settings, or an earlier start in this folder, make the server a member. */
    public static boolean isWanted(Config config, @Nullable Disk disk) {
        try {
            return config.get(QuorumSettings.CLUSTER_ENABLED)
                    || !config.get(QuorumSettings.QUORUM_MEMBERS).isEmpty()
                    || !config.get(QuorumSettings.QUORUM_ADDRESS).isEmpty()
                    || (disk != null && Founding.hasLog(disk));
        } catch (IOException e) {
            throw unusable(requireNonNull(disk), e);
        }
    }

    /** In place of {@link Persistence#start()}. If the folder is unusable, this or a later turn throws ConfigException. */
    public void start() {
        QuorumCommands.refuseSettings(engine.config());
        context.role().joinQuorum();
        engine.keyspace().useTimeline(clock);
        engine.obstacles().set(Obstacle.READ_ONLY, ErrorReply.readOnly().text());
        try {
            file.read();
            users.start();
            founding = new Founding(context, disk, file);
            founding.requireKeyIfExposed(users.requirePassword());
            disk.createFolder(Setup.FOLDER);
            disk.syncFolder("");
            if (Founding.hasLog(disk)) {
                context.persistence().startWithoutData();
                context.spools().removeLeftovers();
                open(null);
            } else {
                context.persistence().start();
            }
        } catch (IOException e) {
            throw unusable(disk, e);
        }
    }

    /** On the engine's thread. */
    public QuorumStatus status() {
        return report.status();
    }

    /** The same in the terms of a primary and its replicas. */
    public ReplicationStatus replicationStatus() {
        return report.replicationStatus();
    }

    /** Before a read that no client makes: tells it true once the data has every write acknowledged so far, or else false. */
    public void whenCurrent(Consumer<Boolean> outcome) {
        if (member == null || member.trouble() != null) {
            outcome.accept(false);
        } else if (reign() != null) {
            outcome.accept(true);
        } else {
            member.reads.whenFresh(outcome);
        }
    }

    /** After such a read: tells it true once what it saw cannot be undone and no other primary had taken over, or else false. */
    public void whenConfirmed(Consumer<Boolean> outcome) {
        if (trouble() != null) {
            outcome.accept(false);
            return;
        }
        if (reign() != null) {
            engine.keyspace().journal().advance();
        }
        engine.commitPoint().whenSafe(outcome);
    }

    /** Before the start. */
    public void share(SharedState state) {
        shared = state;
    }

    /** On the primary: puts a change of the shared state into the log. */
    public void propose(Bytes change) {
        requireNonNull(reign()).proposeState(change);
    }

    public History history() {
        return context.history();
    }

    /** The error of a member that cannot tell of the data, for this reason. */
    public static ErrorReply down(Config config, String trouble) {
        return new ErrorReply((config.get(QuorumSettings.CLUSTER_ENABLED) ? "CLUSTERDOWN" : "MASTERDOWN")
                + " Cannot tell what is current: " + trouble);
    }

    /** Null until the log is open. */
    @Nullable
    Member member() {
        return member;
    }

    /** Null unless this member serves as the primary. */
    @Nullable
    Reign reign() {
        return member == null ? null : member.leadership.reign();
    }

    public MemberAddress self() {
        return requireNonNull(founding).self();
    }

    /** Why it cannot tell of the data now, or null if it can. */
    public @Nullable String trouble() {
        return member == null ? "this server is loading the data in its folder" : member.trouble();
    }

    private boolean admit(Client client, Command command) {
        if (member != null) {
            return member.admit(client, command);
        }
        if (Flag.tellOfData(command.flags())) {
            throw down(engine.config(), requireNonNull(trouble()));
        }
        client.session().dataIsUnknown = true;
        return true;
    }

    private void open(@Nullable String seed) {
        try {
            member = new Member(
                    context, provider.open(requireNonNull(founding).setup(seed)), self(), clock, users, shared);
            file.set(MemberFile.Field.ADDRESS, self().toString());
        } catch (IOException e) {
            throw unusable(disk, e);
        }
    }

    private static ConfigException unusable(Disk disk, IOException cause) {
        return new ConfigException(
                cause instanceof ConsensusException
                        ? String.valueOf(cause.getMessage())
                        : "Cannot use the data in " + disk.describe("") + ": " + DataException.reason(cause),
                cause);
    }

    /** A member as its dump and a shutdown see it. */
    private final class Saved implements ReplicationState {
        @Override
        public void loaded(@Nullable ReplicationPosition unused) {
            requireNonNull(founding).takeOverData(seed -> {
                context.persistence().dropData();
                open(seed);
            });
        }

        @Override
        public void requestAcknowledgements() {
            replicas.requestAcknowledgements();
            boolean hasHeir = status().heirs().findAny().isPresent();
            if (member != null && reign() != null && hasHeir && !member.handover.isHolding()) {
                var unused = member.handover.begin(null);
            }
        }

        @Override
        public boolean replicasHaveCaughtUp() {
            if (member == null) {
                return true;
            }
            Reign reign = reign();
            return !member.handover.isUnderWay()
                    && (reign == null || (reign.uncommittedBytes() == 0 && replicas.haveCaughtUp()));
        }
    }

    /** A member as its asynchronous replicas see it. Their requests wait like reads, so it is current when they run. */
    private static final class Followable implements SyncCommands.Roles {
        @Override
        public void checkFollowable() {}

        @Override
        public void takeOver(String streamId) {
            throw ErrorReply.notInQuorum("psync failover", QuorumCommands.ELECTS);
        }

        @Override
        public void acknowledge() {}
    }
}
