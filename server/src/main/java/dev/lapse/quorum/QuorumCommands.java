package dev.lapse.quorum;

import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.config.ExpirySettings;
import dev.lapse.config.MemberAddress;
import dev.lapse.config.PersistenceSettings;
import dev.lapse.config.ReplicationSettings;
import dev.lapse.config.Setting;
import dev.lapse.consensus.Progress;
import dev.lapse.engine.client.Suspension;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.host.Workers;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** {@code QUORUM}, which changes the members and the primary, and the refusals of what would do so behind the quorum's back. */
record QuorumCommands(Workers workers, Quorum quorum) {
    static final String ELECTS = "it elects its primary. Use 'lapse quorum handover'";

    void declare(CommandTable table) {
        Family server = table.family(Group.SERVER);
        for (String name : List.of("replicaof", "slaveof", "failover")) {
            server.administers(name, "Is refused in a quorum.", call -> {
                        throw ErrorReply.notInQuorum(name, ELECTS);
                    })
                    .arity(-1)
                    .anyTime();
        }
        Family family = server.container("quorum", "Manages the quorum.");
        family.administers("add member", "Has a waiting server catch up, and gives it a vote.", this::add)
                .anyTime()
                .with(Flag.NO_MULTI);
        family.administers("remove member", "Takes a member other than the primary out.", this::remove)
                .anyTime()
                .with(Flag.NO_MULTI);
        family.administers("handover [member]", "Makes another member the primary.", this::handOver)
                .anyTime()
                .with(Flag.NO_MULTI);
    }

    /** Each of these would let members' data differ, or is the job of the quorum's log. */
    static void refuseSettings(Config config) {
        refuse(config, ReplicationSettings.REPLICAOF, ELECTS);
        refuse(config, ReplicationSettings.REPLICA_READ_ONLY, "all members have the same data");
        refuse(config, ReplicationSettings.MIN_REPLICAS_TO_WRITE, "every write waits for a majority");
        refuse(config, ExpirySettings.EXPIRY_MODE, "all members count exactly");
        config.set(PersistenceSettings.APPENDONLY, false);
        config.beforeChange(PersistenceSettings.APPENDONLY, on -> {
            if (on) {
                throw new ConfigException("appendonly is not for a quorum, which keeps a log of its own");
            }
        });
    }

    static String reasonOf(Throwable fault) {
        Throwable cause = fault instanceof CompletionException && fault.getCause() != null ? fault.getCause() : fault;
        return String.valueOf(cause.getMessage());
    }

    private static <T> void refuse(Config config, Setting<T> setting, String reason) {
        config.watch(setting, value -> {
            if (!value.equals(setting.defaultValue())) {
                throw new ConfigException(
                        setting + " " + config.text(setting) + " is not allowed in a quorum: " + reason);
            }
        });
    }

    private void add(Call call) {
        replyWhenDone(call, leader(call).consensus.add(address(call)));
    }

    private void remove(Call call) {
        Member leader = leader(call);
        MemberAddress leaving = known(call, leader);
        if (quorum.self().equals(leaving)) {
            throw new ErrorReply("ERR " + quorum.self().name() + " is the primary. Hand over first");
        }
        replyWhenDone(call, leader.consensus.remove(leaving == null ? address(call) : leaving));
    }

    private void handOver(Call call) {
        if (call.count() > 3) {
            throw call.subcommandSyntaxError();
        }
        Member leader = leader(call);
        MemberAddress heir = call.count() == 3 ? known(call, leader) : null;
        if (call.count() == 3 && heir == null) {
            throw new ErrorReply("ERR " + address(call).name() + " is not a member");
        }
        if (quorum.self().equals(heir)) {
            call.reply().ok();
            return;
        }
        if (leader.handover.isHolding()) {
            throw new ErrorReply("ERR A handover is under way");
        }
        if (quorum.status().heirs().noneMatch(other -> heir == null || other.equals(heir))) {
            throw new ErrorReply(
                    heir == null
                            ? "ERR No other member is up and votes"
                            : "ERR " + heir.name() + " is down, or has no vote yet");
        }
        replyWhenDone(call, leader.handover.begin(heir));
    }

    private Member leader(Call call) {
        call.client().session().watchesQuorum = true;
        Member member = quorum.member();
        if (member == null || member.leadership.reign() == null) {
            throw ErrorReply.readOnly();
        }
        return member;
    }

    /** A member can be named without its peer port. */
    private static @Nullable MemberAddress known(Call call, Member leader) {
        String name = call.arg(2).toString().replaceFirst("@.*", "");
        return leader.consensus.members().stream()
                .map(Progress::member)
                .filter(member -> member.name().equalsIgnoreCase(name))
                .findFirst()
                .orElse(null);
    }

    private static MemberAddress address(Call call) {
        try {
            return MemberAddress.parse(call.arg(2).toString());
        } catch (ConfigException e) {
            throw new ErrorReply("ERR " + e.getMessage());
        }
    }

    private void replyWhenDone(Call call, CompletableFuture<?> change) {
        Suspension waiting = call.suspend();
        var unused = change.whenComplete((done, fault) -> workers.post(() -> {
            if (fault == null) {
                waiting.resume(Reply::ok);
            } else {
                waiting.fail("ERR " + reasonOf(fault));
            }
        }));
    }
}
