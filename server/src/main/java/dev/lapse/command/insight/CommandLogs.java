package dev.lapse.command.insight;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.config.Config;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.dispatch.CallObserver;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import java.util.Locale;
import java.util.function.Consumer;

/** {@code COMMANDLOG}, and {@code SLOWLOG}, which is the older way to one of its three logs. */
public final class CommandLogs implements CallObserver {
    private static final String TYPE = "SLOW|LARGE-REQUEST|LARGE-REPLY";
    private static final int DEFAULT_ENTRIES = 10;

    /** The most that the protocol adds to one word, or to a whole request. */
    private static final long MAX_FRAMING_BYTES = 15;

    private final CommandLog slow;
    private final CommandLog largeRequests;
    private final CommandLog largeReplies;

    private CommandLogs(Config config) {
        slow = new CommandLog(config, ServerSettings.SLOWLOG_LOG_SLOWER_THAN, ServerSettings.SLOWLOG_MAX_LEN);
        largeRequests = new CommandLog(
                config, ServerSettings.COMMANDLOG_REQUEST_LARGER_THAN, ServerSettings.COMMANDLOG_LARGE_REQUEST_MAX_LEN);
        largeReplies = new CommandLog(
                config, ServerSettings.COMMANDLOG_REPLY_LARGER_THAN, ServerSettings.COMMANDLOG_LARGE_REPLY_MAX_LEN);
    }

    public static void install(Engine engine) {
        CommandLogs logs = new CommandLogs(engine.config());
        engine.runner().observe(logs);
        logs.declare(engine.commands().family(Group.SERVER));
    }

    private void declare(Family server) {
        Family slowLog = server.container("slowlog", "Shows the commands that ran for long.");
        add(slowLog, "get [count]", "Returns the newest entries.", this::getSlow);
        add(slowLog, "len", "Counts the entries.", call -> call.reply().integer(slow.size()));
        add(slowLog, "reset", "Drops the entries.", call -> reset(call, slow));

        Family commandLog =
                server.container("commandlog", "Shows the commands that were slow or large, or had a large reply.");
        add(commandLog, "get count " + TYPE, "Returns a log's newest entries.", this::get);
        add(
                commandLog,
                "len " + TYPE,
                "Counts a log's entries.",
                call -> call.reply().integer(named(call.arg(2)).size()));
        add(commandLog, "reset " + TYPE, "Drops a log's entries.", call -> reset(call, named(call.arg(2))));
    }

    private static void add(Family family, String usage, String summary, Consumer<Call> handler) {
        family.add(usage, summary, handler).with(Flag.ADMIN).anyTime();
    }

    @Override
    public void completed(Call call, long elapsedNanos) {
        slow.offer(call, elapsedNanos / 1000);
        largeReplies.offer(call, call.replyBytes());
        // This runs for every command, and the bound spares nearly all of them a pass over their words.
        if (largeRequests.isReachedBy(call.request().byteCount() + MAX_FRAMING_BYTES * (call.count() + 1))) {
            largeRequests.offer(call, encodedBytes(call.request()));
        }
    }

    private static long encodedBytes(Request request) {
        long bytes = headerBytes(request.count());
        for (Bytes word : request.words()) {
            bytes += headerBytes(word.length()) + word.length() + 2;
        }
        return bytes;
    }

    private static long headerBytes(int number) {
        return Integer.toString(number).length() + 3L;
    }

    private CommandLog named(Bytes type) {
        return switch (type.toString().toLowerCase(Locale.ROOT)) {
            case "slow" -> slow;
            case "large-request" -> largeRequests;
            case "large-reply" -> largeReplies;
            default ->
                throw new ErrorReply("ERR type should be one of the following: slow, large-request, large-reply");
        };
    }

    private void get(Call call) {
        long count = count(call);
        named(call.arg(3)).report(call.reply(), count);
    }

    private void getSlow(Call call) {
        Options.requireAtMost(call, 3);
        slow.report(call.reply(), call.count() == 2 ? DEFAULT_ENTRIES : count(call));
    }

    private static long count(Call call) {
        return call.integer(2, -1, Long.MAX_VALUE, "ERR count should be greater than or equal to -1");
    }

    private static void reset(Call call, CommandLog log) {
        log.clear();
        call.reply().ok();
    }
}
