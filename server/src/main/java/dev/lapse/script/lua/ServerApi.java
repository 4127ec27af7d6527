package dev.lapse.script.lua;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Digests;
import dev.lapse.engine.report.Version;
import dev.lapse.resp.ErrorReply;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The table that scripts know as {@code redis} and {@code server}. */
final class ServerApi {
    /** One byte for each part of the version. */
    private static final int REDIS_VERSION_NUMBER = Stream.of(Version.REDIS.split("\\."))
            .mapToInt(Integer::parseInt)
            .reduce(0, (high, part) -> high << 8 | part);

    private static final int TO_LOG = 1;
    private static final int TO_REPLICAS = 2;
    private static final List<String> LOG_NAMES = List.of("LOG_DEBUG", "LOG_VERBOSE", "LOG_NOTICE", "LOG_WARNING");
    private static final List<Level> LOG_LEVELS = List.of(Level.TRACE, Level.DEBUG, Level.INFO, Level.WARN);

    private final Watchdog watchdog;
    private final CommandWords words;
    private @Nullable ScriptHost host;
    private boolean resp3;

    ServerApi(Watchdog watchdog, CommandWords words) {
        this.words = words;
        this.watchdog = watchdog;
    }

    void begin(ScriptHost host) {
        this.host = host;
        resp3 = false;
    }

    void end() {
        host = null;
    }

    boolean usesResp3() {
        return resp3;
    }

    /** The members that a library also has while it loads. */
    static void defineCommonIn(LuaStack stack, JavaFunctions functions) {
        functions.define(stack, "log", ServerApi::log);
        LOG_NAMES.forEach(name -> constant(stack, name, LOG_NAMES.indexOf(name)));
        constant(stack, "REDIS_VERSION_NUM", REDIS_VERSION_NUMBER);
        stack.push(Version.REDIS);
        stack.setField("REDIS_VERSION");
    }

    void defineIn(LuaStack stack, JavaFunctions functions) {
        defineCommonIn(stack, functions);
        functions.define(stack, "call", arguments -> call(arguments.stack()) ? 1 : JavaFunctions.RAISE);
        functions.define(stack, "pcall", arguments -> {
            call(arguments.stack());
            return 1;
        });
        functions.define(stack, "error_reply", arguments -> replyTable(arguments.stack(), true));
        functions.define(stack, "status_reply", arguments -> replyTable(arguments.stack(), false));
        functions.define(stack, "sha1hex", ServerApi::sha1hex);
        functions.define(stack, "setresp", this::setResp);
        functions.define(stack, "set_repl", this::setRepl);
        functions.define(stack, "acl_check_cmd", this::checkAcl);
        functions.define(stack, "replicate_commands", arguments -> result(arguments, true));
        // Scripts that were written with Redis's debugger still call these.
        functions.define(stack, "breakpoint", arguments -> result(arguments, false));
        functions.define(stack, "debug", arguments -> 0);
        Map.of("NONE", 0, "AOF", TO_LOG, "SLAVE", TO_REPLICAS, "REPLICA", TO_REPLICAS, "ALL", TO_LOG | TO_REPLICAS)
                .forEach((name, value) -> constant(stack, "REPL_" + name, value));
    }

    private static void constant(LuaStack stack, String name, int value) {
        stack.push(value);
        stack.setField(name);
    }

    private static int result(Arguments arguments, boolean value) {
        arguments.stack().push(value);
        return 1;
    }

    private ScriptHost host() {
        watchdog.raiseIfStopped();
        if (host == null) {
            throw new ErrorReply("ERR this function can only be called while a script runs");
        }
        return host;
    }

    /** Pushes a command's reply, and returns whether it succeeded. */
    private boolean call(LuaStack stack) {
        Bytes[] command;
        try {
            command = words.take(stack);
        } catch (ErrorReply malformed) {
            ReplyReader.pushError(stack, Bytes.of(malformed.text()));
            return false;
        }
        Bytes reply = host().call(command);
        new ReplyReader(stack, reply).pushNext();
        return reply.at(0) != '-';
    }

    private static int replyTable(LuaStack stack, boolean error) {
        if (stack.top() != 1 || stack.type(1) != LuaType.STRING) {
            ReplyReader.pushError(stack, Bytes.of("ERR wrong number or type of arguments"));
        } else if (error) {
            Bytes text = stack.bytes(1);
            ReplyReader.pushError(stack, !text.isEmpty() && text.at(0) == '-' ? text.slice(1, text.length()) : text);
        } else {
            stack.wrapAs("ok");
        }
        return 1;
    }

    private static int sha1hex(Arguments arguments) {
        if (arguments.count() != 1) {
            throw new ErrorReply("ERR wrong number of arguments");
        }
        LuaStack stack = arguments.stack();
        stack.push(Digests.hex("SHA-1", stack.type(1).isText() ? stack.bytes(1) : Bytes.EMPTY));
        return 1;
    }

    private int setResp(Arguments arguments) {
        int version = onlyNumber(arguments);
        if (version != 2 && version != 3) {
            throw new ErrorReply("ERR RESP version must be 2 or 3.");
        }
        resp3 = version == 3;
        host().useResp3(resp3);
        return 0;
    }

    private int setRepl(Arguments arguments) {
        int targets = onlyNumber(arguments);
        if ((targets & ~(TO_LOG | TO_REPLICAS)) != 0) {
            throw new ErrorReply("ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
        }
        host().propagateTo((targets & TO_LOG) != 0, (targets & TO_REPLICAS) != 0);
        return 0;
    }

    private static int onlyNumber(Arguments arguments) {
        if (arguments.count() != 1) {
            throw new ErrorReply("ERR redis." + arguments.function() + "() requires one argument.");
        }
        return (int) arguments.stack().number(1);
    }

    private int checkAcl(Arguments arguments) {
        return result(arguments, host().permits(words.take(arguments.stack())));
    }

    private static int log(Arguments arguments) {
        LuaStack stack = arguments.stack();
        if (arguments.count() < 2) {
            throw new ErrorReply("ERR redis.log() requires two arguments or more.");
        }
        if (!stack.isNumeric(1)) {
            throw new ErrorReply("ERR First argument must be a number (log level).");
        }
        int level = (int) stack.number(1);
        if (level < 0 || level >= LOG_LEVELS.size()) {
            throw new ErrorReply("ERR Invalid log level.");
        }
        StringJoiner line = new StringJoiner(" ");
        for (int position = 2; position <= arguments.count(); position++) {
            if (stack.type(position).isText()) {
                line.add(stack.bytes(position).toString());
                stack.reserve(line.length());
            }
        }
        // A script's text must not be able to pose as a line of the server's own.
        String text = line.toString().replaceAll("\\p{Cntrl}", " ");
        LoggerFactory.getLogger("dev.lapse.script")
                .atLevel(LOG_LEVELS.get(level))
                .log("{}", text);
        return 0;
    }
}
