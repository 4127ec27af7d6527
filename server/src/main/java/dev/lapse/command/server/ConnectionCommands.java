package dev.lapse.command.server;

import static dev.lapse.engine.table.Flag.ALLOW_BUSY;
import static dev.lapse.engine.table.Flag.NOSCRIPT;
import static dev.lapse.engine.table.Flag.NOT_QUEUED;
import static dev.lapse.engine.table.Flag.NO_AUTH;
import static dev.lapse.engine.table.Flag.WHILE_SUBSCRIBED;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.command.client.ClientNames;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.report.Version;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;

/** Opens, checks, resets and ends a connection. */
public final class ConnectionCommands {
    private static final Bytes DEFAULT_USER = Bytes.of("default");

    private ConnectionCommands() {}

    public static void declare(CommandTable table) {
        Family family = table.family(Group.CONNECTION);
        family.add("ping [message]", "Answers, to show that the server is there.", ConnectionCommands::ping)
                .fast()
                .with(WHILE_SUBSCRIBED, Flag.LOCAL);
        family.add("echo message", "Returns the message.", call -> call.reply().bulk(call.arg(1)))
                .fast()
                .anyTime();
        alwaysAllow(family.add("auth [username] password", "Logs in.", ConnectionCommands::auth));
        alwaysAllow(family.add(
                "hello [protocol [AUTH username password] [SETNAME name]]",
                "Chooses the protocol and describes the server.",
                ConnectionCommands::hello));
        alwaysAllow(family.add("reset", "Makes the connection as it was when new.", ConnectionCommands::reset))
                .with(NOT_QUEUED, WHILE_SUBSCRIBED);
        alwaysAllow(family.add("quit", "Closes the connection.", ConnectionCommands::quit)
                        .arity(-1))
                .with(NOT_QUEUED, WHILE_SUBSCRIBED);
    }

    private static Command alwaysAllow(Command command) {
        return command.fast().anyTime().with(NOSCRIPT, NO_AUTH, ALLOW_BUSY);
    }

    private static void ping(Call call) {
        if (call.count() > 2) {
            throw ErrorReply.wrongArity("ping");
        }
        Reply reply = call.reply();
        if (call.client().isSubscribed() && !reply.isResp3()) {
            reply.array(2).bulk("pong").bulk(call.count() == 2 ? call.arg(1) : Bytes.EMPTY);
        } else if (call.count() == 2) {
            reply.bulk(call.arg(1));
        } else {
            reply.status("PONG");
        }
    }

    private static void auth(Call call) {
        call.keepSecretFrom(1);
        Options.requireAtMost(call, 3);
        if (call.count() == 2 && call.engine().clients().access().defaultUserHasNoPassword()) {
            throw new ErrorReply("ERR AUTH <password> called without any password configured for the default user."
                    + " Are you sure your configuration is correct?");
        }
        logIn(call, call.count() == 2 ? DEFAULT_USER : call.arg(1), call.arg(call.count() - 1));
        call.reply().ok();
    }

    private static void logIn(Call call, Bytes user, Bytes password) {
        call.client().runAs(call.engine().clients().access().authenticate(call.client(), user, password), true);
    }

    private static void hello(Call call) {
        for (int i = 1; i < call.count(); i++) {
            if (call.arg(i).is("AUTH")) {
                call.keepSecretFrom(i + 1);
                break;
            }
        }
        boolean resp3 = call.count() == 1 ? call.reply().isResp3() : wantsResp3(call);
        int credentials = 0;
        Bytes name = null;
        for (Options options = new Options(call, 2); options.hasMore(); ) {
            if (options.take("AUTH", 2)) {
                credentials = options.value();
                options.value();
            } else if (options.take("SETNAME", 1)) {
                name = call.arg(options.value());
                ClientNames.check(name);
            } else {
                throw new ErrorReply("ERR Syntax error in HELLO option '" + call.arg(options.value()) + "'");
            }
        }
        if (credentials > 0) {
            logIn(call, call.arg(credentials), call.arg(credentials + 1));
        }
        if (call.client().needsPassword()) {
            throw new ErrorReply("NOAUTH HELLO must be called with the client already authenticated, otherwise the"
                    + " HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select the"
                    + " RESP protocol version at the same time");
        }
        if (name != null) {
            ClientNames.set(call.client(), name);
        }
        call.reply().useResp3(resp3);
        describeServer(call);
    }

    private static boolean wantsResp3(Call call) {
        String malformed = "ERR Protocol version is not an integer or out of range";
        long version = call.integer(1, Long.MIN_VALUE, Long.MAX_VALUE, malformed);
        if (version != 2 && version != 3) {
            throw new ErrorReply("NOPROTO unsupported protocol version");
        }
        return version == 3;
    }

    private static void describeServer(Call call) {
        Reply reply = call.reply().map(7);
        reply.bulk("server").bulk("redis").bulk("version").bulk(Version.REDIS);
        reply.bulk("proto").integer(reply.isResp3() ? 3 : 2);
        reply.bulk("id")
                .integer(call.client().id())
                .bulk("mode")
                .bulk(call.engine().dispatcher().router() == null ? "standalone" : "cluster");
        reply.bulk("role").bulk(call.keyspace().isReplica() ? "replica" : "master");
        reply.bulk("modules").array(0);
    }

    private static void reset(Call call) {
        if (call.client().kind() != Client.Kind.NORMAL) {
            throw new ErrorReply("ERR can only reset normal client connections");
        }
        call.engine().clients().reset(call.client());
        call.reply().status("RESET");
    }

    private static void quit(Call call) {
        call.reply().ok();
        call.client().finish();
    }
}
