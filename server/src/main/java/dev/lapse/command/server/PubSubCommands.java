package dev.lapse.command.server;

import static dev.lapse.engine.table.Flag.MAY_REPLICATE;
import static dev.lapse.engine.table.Flag.NOSCRIPT;
import static dev.lapse.engine.table.Flag.PUBSUB;
import static dev.lapse.engine.table.Flag.WHILE_SUBSCRIBED;
import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Glob;
import dev.lapse.command.Options;
import dev.lapse.engine.Engine;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.dispatch.Router;
import dev.lapse.engine.pubsub.PubSub;
import dev.lapse.engine.pubsub.Topics;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.KeySpec;
import dev.lapse.journal.Journal;
import dev.lapse.keyspace.Actor;
import dev.lapse.keyspace.Role;
import dev.lapse.resp.ErrorReply;
import java.util.List;
import java.util.function.ToIntBiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Subscribes, publishes, and lists the subscriptions. */
public final class PubSubCommands {
    private PubSubCommands() {}

    public static void install(Engine engine) {
        CommandTable table = engine.commands();
        PubSub pubSub = engine.pubSub();
        Family family = table.family(Group.PUBSUB);
        declareKind(family, "", "channel", pubSub.channels());
        declareKind(family, "p", "pattern", pubSub.patterns());
        declareKind(family, "s", "shardchannel", pubSub.shardChannels());
        declarePublish(family, "publish channel", "a channel", pubSub::publish);
        declarePublish(family, "spublish shardchannel", "a shard channel", pubSub::publishToShard)
                .keys(new KeySpec.Channels(1));
        requireNonNull(table.named("ssubscribe")).keys(new KeySpec.Channels(-1));
        requireNonNull(table.named("sunsubscribe")).keys(new KeySpec.Channels(-1));

        Family pubsub = family.container("pubsub", "Tells who is subscribed.");
        open(pubsub.add(
                "channels [pattern]",
                "Lists the channels that have subscribers.",
                call -> list(call, pubSub.channels())));
        open(pubsub.add(
                "shardchannels [pattern]",
                "Lists the shard channels that have subscribers.",
                call -> list(call, pubSub.shardChannels())));
        open(pubsub.add(
                "numsub [channel ...]", "Counts each channel's subscribers.", call -> count(call, pubSub.channels())));
        open(pubsub.add(
                "shardnumsub [shardchannel ...]",
                "Counts each shard channel's subscribers.",
                call -> count(call, pubSub.shardChannels())));
        open(pubsub.add(
                "numpat",
                "Counts the patterns that have subscribers.",
                call -> call.reply().integer(pubSub.patterns().all().size())));
    }

    private static void declareKind(Family family, String prefix, String noun, Topics topics) {
        open(family.add(
                        prefix + "subscribe " + noun + " [" + noun + " ...]",
                        "Listens to each " + noun + ".",
                        call -> subscribe(call, topics)))
                .with(NOSCRIPT, WHILE_SUBSCRIBED);
        open(family.add(
                        prefix + "unsubscribe [" + noun + " ...]",
                        "Stops listening to each " + noun + ", or to all.",
                        call -> unsubscribe(call, topics)))
                .with(NOSCRIPT, WHILE_SUBSCRIBED);
    }

    private static Command declarePublish(
            Family family, String usage, String noun, ToIntBiFunction<Bytes, Bytes> send) {
        return open(family.add(usage + " message", "Sends a message to " + noun + ".", call -> publish(call, send)))
                .fast()
                .with(MAY_REPLICATE);
    }

    private static Command open(Command command) {
        return command.with(PUBSUB).anyTime();
    }

    private static void subscribe(Call call, Topics topics) {
        if (topics.equals(call.engine().pubSub().patterns())) {
            IntStream.range(1, call.count()).forEach(call::pattern);
        }
        for (Bytes topic : call.args(1)) {
            topics.subscribe(call.client(), topic);
            confirm(call, topics, topic);
        }
    }

    private static void unsubscribe(Call call, Topics topics) {
        List<Bytes> leaving = call.count() > 1 ? call.args(1) : List.copyOf(topics.of(call.client()));
        if (leaving.isEmpty()) {
            confirm(call, topics, null);
        }
        for (Bytes topic : leaving) {
            topics.unsubscribe(call.client(), topic);
            confirm(call, topics, topic);
        }
    }

    private static void confirm(Call call, Topics topics, @Nullable Bytes topic) {
        PubSub pubSub = call.engine().pubSub();
        int remaining = topics.equals(pubSub.shardChannels())
                ? topics.of(call.client()).size()
                : pubSub.channels().of(call.client()).size()
                        + pubSub.patterns().of(call.client()).size();
        call.confirm(out -> out.push(3).bulk(call.command().name()).bulk(topic).integer(remaining));
    }

    /** A message reaches the replicas' subscribers too, but it is no data, so it stays out of the log. */
    private static void publish(Call call, ToIntBiFunction<Bytes, Bytes> delivery) {
        Role role = call.keyspace().role();
        boolean replayed = call.keyspace().actor() == Actor.REPLAY;
        Router cluster = replayed || !call.command().name().equals("publish")
                ? null
                : call.engine().dispatcher().router();
        // The members of a quorum all hear the same messages, which are the primary's.
        if (role.isInQuorum() && role.isReplica() && !replayed) {
            if (cluster == null) {
                throw ErrorReply.readOnly();
            }
            cluster.passOn(call.arg(1), call.arg(2));
            call.reply()
                    .integer(call.engine()
                            .pubSub()
                            .channels()
                            .subscribersOf(call.arg(1))
                            .size());
            return;
        }
        if (cluster != null) {
            cluster.published(call.arg(1), call.arg(2));
        }
        int deliveries = delivery.applyAsInt(call.arg(1), call.arg(2));
        call.keyspace().journal().in(call.db().index(), Journal.REPLICAS).addAll(call.args(0));
        call.reply().integer(deliveries);
    }

    private static void list(Call call, Topics topics) {
        Options.requireAtMost(call, 3);
        Bytes pattern = call.count() == 2 ? null : call.pattern(2);
        call.reply()
                .bulks(topics.all().stream()
                        .filter(topic -> pattern == null || Glob.matches(pattern, topic))
                        .toList());
    }

    private static void count(Call call, Topics topics) {
        call.reply().array(2L * (call.count() - 2));
        call.args(2)
                .forEach(topic -> call.reply()
                        .bulk(topic)
                        .integer(topics.subscribersOf(topic).size()));
    }
}
