package dev.lapse.replication;

import dev.lapse.engine.table.Category;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.resp.Reply;
import java.util.List;
import java.util.function.Supplier;

/** {@code ROLE}. */
public final class RoleReply {
    private RoleReply() {}

    /** The link's state is Redis's word for how far it has got. */
    public static void declare(CommandTable table, Supplier<ReplicationStatus> status, Supplier<String> linkState) {
        table.family(Group.SERVER)
                .add(
                        "role",
                        "Tells whether this is a primary or a replica, and of whom.",
                        call -> write(call.reply(), status.get(), linkState))
                .fast()
                .anyTime()
                .with(Flag.NOSCRIPT)
                .in(Category.ADMIN, Category.DANGEROUS);
    }

    private static void write(Reply reply, ReplicationStatus status, Supplier<String> linkState) {
        ReplicationStatus.Link link = status.link();
        if (link != null) {
            reply.array(5)
                    .bulk("slave")
                    .bulk(link.primary().host())
                    .integer(link.primary().port());
            reply.bulk(linkState.get()).integer(link.up() ? status.offset() : -1);
            return;
        }
        List<ReplicationStatus.Follower> online = status.replicas().stream()
                .filter(ReplicationStatus.Follower::online)
                .toList();
        reply.array(3).bulk("master").integer(status.offset()).array(online.size());
        for (ReplicationStatus.Follower replica : online) {
            reply.array(3)
                    .bulk(replica.address().host())
                    .bulk(replica.address().port())
                    .bulk(status.offset() - replica.lagBytes());
        }
    }
}
