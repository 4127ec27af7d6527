package dev.lapse.command.client;

import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Session;
import dev.lapse.engine.client.Transaction;
import dev.lapse.host.Connection;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** A client's line in {@code CLIENT LIST}, with Redis's fields in Redis's order. */
public final class ClientLine {
    private final StringBuilder text = new StringBuilder();

    private ClientLine() {}

    public static String of(Engine engine, Client client) {
        Session session = client.session();
        Transaction transaction = client.transaction();
        long queuedBytes = transaction == null ? 0 : transaction.bytes();
        ClientLine line = new ClientLine();
        line.add("id", client.id()).add("addr", address(client)).add("laddr", localAddress(client));
        line.add("fd", -1).add("name", Objects.toString(session.name, ""));
        line.add("age", secondsSince(engine, session.connectedNanos));
        line.add("idle", secondsSince(engine, session.activeNanos));
        line.add("flags", flags(engine, client)).add("db", client.database().index());
        line.add("sub", engine.pubSub().channels().of(client).size());
        line.add("psub", engine.pubSub().patterns().of(client).size());
        line.add("ssub", engine.pubSub().shardChannels().of(client).size());
        line.add("multi", transaction == null ? -1 : transaction.queued().size());
        line.add("watch", engine.watches().keysOf(client));
        line.add("qbuf", client.input().unreadBytes());
        line.add("qbuf-free", client.input().capacity() - client.input().unreadBytes());
        line.add("argv-mem", 0).add("multi-mem", queuedBytes);
        line.add("rbs", client.reply().buffer().array().length)
                .add("rbp", client.reply().buffer().array().length);
        line.add("obl", client.reply().buffer().length()).add("oll", 0).add("omem", client.outputBytes());
        line.add("tot-mem", client.memoryBytes()).add("events", client.outputBytes() > 0 ? "rw" : "r");
        line.add("cmd", session.lastCommand == null ? "NULL" : session.lastCommand.fullName());
        line.add("user", client.principal().name()).add("redir", TrackingState.redirectOf(client));
        line.add("resp", client.reply().isResp3() ? 3 : 2);
        line.add("lib-name", session.libraryName).add("lib-ver", session.libraryVersion);
        return line.text.toString();
    }

    public static String address(Client client) {
        Connection connection = client.connection();
        return connection == null ? "" : connection.remote().toString();
    }

    static String localAddress(Client client) {
        Connection connection = client.connection();
        return connection == null ? "" : connection.local().toString();
    }

    static long secondsSince(Engine engine, long nanos) {
        return TimeUnit.NANOSECONDS.toSeconds(engine.host().clock().nanos() - nanos);
    }

    static String flags(Engine engine, Client client) {
        Connection connection = client.connection();
        TrackingState tracking = TrackingState.of(client);
        String flags = (client.session().monitoring ? "O" : "")
                + (client.kind() == Client.Kind.REPLICA ? "S" : "")
                + (client.kind() == Client.Kind.PRIMARY ? "M" : "")
                + (client.isSubscribed() ? "P" : "")
                + (client.transaction() != null ? "x" : "")
                + (client.suspension() != null || client.isHeld() ? "b" : "")
                + (tracking != null ? "t" : "")
                + (tracking != null && tracking.redirectBroken ? "R" : "")
                + (tracking != null && tracking.broadcast ? "B" : "")
                + (engine.watches().isDisturbed(client) ? "d" : "")
                + (connection != null && connection.local().isUnixSocket() ? "U" : "")
                + (client.session().readsFromReplica ? "r" : "")
                + (client.session().noEvict ? "e" : "")
                + (client.session().noTouch ? "T" : "");
        return flags.isEmpty() ? "N" : flags;
    }

    private ClientLine add(String name, Object value) {
        text.append(text.isEmpty() ? "" : " ").append(name).append('=').append(value);
        return this;
    }
}
