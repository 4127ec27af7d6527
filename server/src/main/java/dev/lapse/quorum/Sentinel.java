package dev.lapse.quorum;

import static java.util.Objects.requireNonNullElse;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.MemberAddress;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.pubsub.PubSub;
import dev.lapse.engine.table.Category;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every member plays a Sentinel on its own port, so that clients in Sentinel mode find the primary. It only tells. */
final class Sentinel {
    private final PubSub pubSub;
    private final Supplier<QuorumStatus> status;
    private final Set<MemberAddress> down = new HashSet<>();
    private @Nullable MemberAddress announced;

    Sentinel(PubSub pubSub, Supplier<QuorumStatus> status) {
        this.pubSub = pubSub;
        this.status = status;
    }

    void declare(CommandTable table) {
        Family family = table.family(Group.SERVER).container("sentinel", "Tells of the quorum as a Sentinel would.");
        add(family, "get-master-addr-by-name name", "Gives the primary's address.", Sentinel::address);
        add(family, "get-primary-addr-by-name name", "The same.", Sentinel::address);
        add(family, "masters", "Describes the primary, in a list.", Sentinel::primaries);
        add(family, "primaries", "The same.", Sentinel::primaries);
        add(family, "master name", "Describes the primary.", Sentinel::primary);
        add(family, "primary name", "The same.", Sentinel::primary);
        add(family, "replicas name", "Describes the followers.", Sentinel::followers);
        add(family, "slaves name", "The same.", Sentinel::followers);
        add(family, "sentinels name", "Describes the other members.", Sentinel::others);
    }

    /** Publishes what has changed since the last call. */
    void announce() {
        QuorumStatus now = status.get();
        MemberAddress primary = now.primary();
        if (primary == null) {
            return;
        }
        if (!primary.equals(announced)) {
            publish(
                    "+switch-master",
                    now.name() + " " + words(requireNonNullElse(announced, primary)) + " " + words(primary));
            announced = primary;
        }
        for (QuorumStatus.Member member : now.members()) {
            MemberAddress address = member.address();
            if (!address.equals(primary) && (member.up() ? down.remove(address) : down.add(address))) {
                publish(
                        member.up() ? "-sdown" : "+sdown",
                        "slave " + address.name() + " " + words(address) + " @ " + now.name() + " " + words(primary));
            }
        }
    }

    private void add(Family family, String usage, String summary, BiConsumer<Call, QuorumStatus> handler) {
        family.add(usage, summary, call -> {
                    call.client().session().watchesQuorum = true;
                    handler.accept(call, status.get());
                })
                .anyTime()
                .with(Flag.NOSCRIPT, Flag.ALLOW_BUSY)
                .in(Category.CONNECTION);
    }

    /** A member that knows of no primary names none, so that the client asks the next. */
    private static void address(Call call, QuorumStatus quorum) {
        MemberAddress primary = quorum.primary();
        if (primary == null || !isNamed(call, quorum)) {
            call.reply().nilArray();
        } else {
            call.reply().array(2).bulk(primary.host()).bulk(primary.port());
        }
    }

    private static void primaries(Call call, QuorumStatus quorum) {
        MemberAddress primary = quorum.primary();
        write(call.reply(), primary == null ? List.of() : List.of(describePrimary(primary, quorum)));
    }

    private static void primary(Call call, QuorumStatus quorum) {
        requireName(call, quorum);
        MemberAddress primary = quorum.primary();
        if (primary == null) {
            throw Quorum.down(call.engine().config(), requireNonNullElse(quorum.trouble(), "an election is under way"));
        }
        write(call.reply(), describePrimary(primary, quorum));
    }

    private static void followers(Call call, QuorumStatus quorum) {
        requireName(call, quorum);
        MemberAddress primary = quorum.primary();
        write(
                call.reply(),
                votersBut(primary, quorum)
                        .map(member -> {
                            boolean follows = member.up() && primary != null;
                            Map<String, Object> fields =
                                    describe(member.address().name(), member.address(), "slave", follows);
                            fields.put("role-reported", "slave");
                            fields.put("master-link-status", follows ? "ok" : "err");
                            fields.put("master-host", primary == null ? "?" : primary.host());
                            fields.put("master-port", primary == null ? 0 : primary.port());
                            return fields;
                        })
                        .toList());
    }

    private static void others(Call call, QuorumStatus quorum) {
        requireName(call, quorum);
        write(
                call.reply(),
                votersBut(quorum.self(), quorum)
                        .map(member -> describe(member.address().name(), member.address(), "sentinel", member.up()))
                        .toList());
    }

    private static Stream<QuorumStatus.Member> votersBut(@Nullable MemberAddress one, QuorumStatus quorum) {
        return quorum.members().stream()
                .filter(member -> member.votes() && !member.address().equals(one));
    }

    private static Map<String, Object> describePrimary(MemberAddress primary, QuorumStatus quorum) {
        long others = votersBut(primary, quorum).count();
        Map<String, Object> fields = describe(quorum.name(), primary, "master", true);
        fields.put("role-reported", "master");
        fields.put("config-epoch", quorum.term());
        fields.put("num-slaves", others);
        fields.put("num-other-sentinels", others);
        fields.put("quorum", (others + 1) / 2 + 1);
        return fields;
    }

    private static Map<String, Object> describe(String name, MemberAddress address, String kind, boolean up) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("name", name);
        fields.put("ip", address.host());
        fields.put("port", address.port());
        fields.put("flags", up ? kind : "s_down," + kind + ",disconnected");
        return fields;
    }

    private static void write(Reply reply, List<Map<String, Object>> servers) {
        reply.array(servers.size());
        servers.forEach(fields -> write(reply, fields));
    }

    private static void write(Reply reply, Map<String, Object> fields) {
        reply.map(fields.size());
        fields.forEach((name, value) -> reply.bulk(name).bulk(value.toString()));
    }

    private static boolean isNamed(Call call, QuorumStatus quorum) {
        return call.arg(2).equals(Bytes.of(quorum.name()));
    }

    private static void requireName(Call call, QuorumStatus quorum) {
        if (!isNamed(call, quorum)) {
            throw new ErrorReply("ERR No such master with that name");
        }
    }

    private void publish(String channel, String message) {
        pubSub.publish(Bytes.of(channel), Bytes.of(message));
    }

    private static String words(MemberAddress address) {
        return address.host() + " " + address.port();
    }
}
