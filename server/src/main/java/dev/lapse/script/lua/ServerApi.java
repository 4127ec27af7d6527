package dev.lapse.script.lua;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Digests;
import dev.lapse.bytes.Numbers;
import dev.lapse.engine.report.Version;
import dev.lapse.lua.Arguments;
import dev.lapse.lua.Builtin;
import dev.lapse.lua.LuaError;
import dev.lapse.lua.LuaString;
import dev.lapse.lua.LuaTable;
import dev.lapse.lua.Values;
import dev.lapse.lua.library.Library;
import dev.lapse.resp.ErrorReply;
import java.util.List;
import java.util.Objects;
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

    /** A command can be slow though its reply is short, and the script must soon be asked to stop. */
    private static final int STEPS_PER_COMMAND = 32;

    private static final int TO_LOG = 1;
    private static final int TO_REPLICAS = 2;
    private static final List<String> LOG_NAMES = List.of("LOG_DEBUG", "LOG_VERBOSE", "LOG_NOTICE", "LOG_WARNING");
    private static final List<Level> LOG_LEVELS = List.of(Level.TRACE, Level.DEBUG, Level.INFO, Level.WARN);

    private @Nullable ScriptHost host;
    private boolean resp3;
    private boolean inServer;

    void begin(ScriptHost host) {
        this.host = host;
        resp3 = false;
        inServer = false;
    }

    void end() {
        host = null;
    }

    /** Whether the server's own code is running, or was when something was thrown. */
    boolean isInServer() {
        return inServer;
    }

    @Nullable
    String poll() {
        inServer = true;
        String error = host().poll();
        inServer = false;
        return error;
    }

    boolean usesResp3() {
        return resp3;
    }

    /** Adds a function whose {@link ErrorReply} is raised as an error table. */
    static void define(Library library, String name, Builtin.Body body) {
        library.define(name, arguments -> {
            try {
                return body.apply(arguments);
            } catch (ErrorReply refusal) {
                throw new LuaError(errorTable(arguments, refusal), LuaError.NOWHERE);
            }
        });
    }

    private static LuaTable errorTable(Arguments arguments, ErrorReply refusal) {
        return ReplyReader.error(arguments.heap(), Bytes.of(refusal.text()));
    }

    /** The members that a library also has while it loads. */
    static void defineCommonIn(Library library) {
        define(library, "log", ServerApi::log);
        LOG_NAMES.forEach(name -> library.constant(name, LOG_NAMES.indexOf(name)));
        library.constant("REDIS_VERSION_NUM", REDIS_VERSION_NUMBER);
        library.constant("REDIS_VERSION", Version.REDIS);
    }

    void defineIn(Library library) {
        defineCommonIn(library);
        library.define("call", arguments -> call(arguments, true));
        library.define("pcall", arguments -> call(arguments, false));
        define(library, "error_reply", arguments -> replyTable(arguments, true));
        define(library, "status_reply", arguments -> replyTable(arguments, false));
        define(library, "sha1hex", ServerApi::sha1hex);
        define(library, "setresp", this::setResp);
        define(library, "set_repl", this::setRepl);
        define(library, "acl_check_cmd", arguments -> host().permits(command(arguments)));
        library.define("replicate_commands", arguments -> true);
        // Scripts that were written with Redis's debugger still call these.
        library.define("breakpoint", arguments -> false);
        library.define("debug", arguments -> Values.NONE);
        library.constant("REPL_NONE", 0);
        library.constant("REPL_AOF", TO_LOG);
        library.constant("REPL_SLAVE", TO_REPLICAS);
        library.constant("REPL_REPLICA", TO_REPLICAS);
        library.constant("REPL_ALL", TO_LOG | TO_REPLICAS);
    }

    private ScriptHost host() {
        if (host == null) {
            throw new ErrorReply("ERR this function can only be called while a script runs");
        }
        return host;
    }

    private Object call(Arguments arguments, boolean raisesErrors) {
        arguments.heap().work(STEPS_PER_COMMAND);
        Object error;
        try {
            Bytes[] command = command(arguments);
            inServer = true;
            Bytes reply = host().call(command);
            inServer = false;
            Object value = new ReplyReader(arguments.heap(), reply).next();
            if (reply.at(0) != '-') {
                return value;
            }
            error = value;
        } catch (ErrorReply malformed) {
            error = errorTable(arguments, malformed);
        }
        if (raisesErrors) {
            throw new LuaError(error, LuaError.NOWHERE);
        }
        return error;
    }

    /** Its words are the script's own strings, and must not be changed. */
    private static Bytes[] command(Arguments arguments) {
        Bytes[] command = new Bytes[arguments.count()];
        if (command.length == 0) {
            throw new ErrorReply("ERR Please specify at least one argument for this redis lib call");
        }
        long totalBytes = 0;
        for (int i = 0; i < command.length; i++) {
            command[i] = word(arguments.get(i + 1));
            totalBytes += command[i].length();
        }
        // One string can be named thousands of times, and the server copies it each time.
        arguments.heap().reserve(totalBytes);
        return command;
    }

    private static Bytes word(Object value) {
        if (value instanceof LuaString text) {
            return text.bytes();
        }
        if (value instanceof Double number) {
            // Adding zero turns -0 into 0.
            return Bytes.of(Numbers.formatDouble(number + 0.0));
        }
        throw new ErrorReply("ERR Lua redis lib command arguments must be strings or integers");
    }

    private static Object replyTable(Arguments arguments, boolean error) {
        if (arguments.count() != 1 || !(arguments.get(1) instanceof LuaString text)) {
            return ReplyReader.error(arguments.heap(), Bytes.of("ERR wrong number or type of arguments"));
        }
        return error
                ? ReplyReader.error(
                        arguments.heap(), text.slice(text.length() > 0 && text.at(0) == '-' ? 1 : 0, text.length()))
                : Marker.OK.wrap(arguments.heap(), text);
    }

    private static Object sha1hex(Arguments arguments) {
        if (arguments.count() != 1) {
            throw new ErrorReply("ERR wrong number of arguments");
        }
        LuaString text = Values.isText(arguments.get(1)) ? arguments.string(1) : LuaString.of("");
        arguments.heap().scan(text);
        return arguments.heap().string(Digests.hex("SHA-1", text.bytes()));
    }

    private Object setResp(Arguments arguments) {
        int version = onlyNumber(arguments, "setresp");
        if (version != 2 && version != 3) {
            throw new ErrorReply("ERR RESP version must be 2 or 3.");
        }
        resp3 = version == 3;
        host().useResp3(resp3);
        return Values.NONE;
    }

    private Object setRepl(Arguments arguments) {
        int targets = onlyNumber(arguments, "set_repl");
        if ((targets & ~(TO_LOG | TO_REPLICAS)) != 0) {
            throw new ErrorReply("ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
        }
        host().propagateTo((targets & TO_LOG) != 0, (targets & TO_REPLICAS) != 0);
        return Values.NONE;
    }

    private static int onlyNumber(Arguments arguments, String function) {
        if (arguments.count() != 1) {
            throw new ErrorReply("ERR redis." + function + "() requires one argument.");
        }
        return Objects.requireNonNullElse(Values.toNumber(arguments.get(1)), 0.0)
                .intValue();
    }

    private static Object log(Arguments arguments) {
        if (arguments.count() < 2) {
            throw new ErrorReply("ERR redis.log() requires two arguments or more.");
        }
        if (Values.toNumber(arguments.get(1)) == null) {
            throw new ErrorReply("ERR First argument must be a number (log level).");
        }
        int level = (int) arguments.number(1);
        if (level < 0 || level >= LOG_LEVELS.size()) {
            throw new ErrorReply("ERR Invalid log level.");
        }
        StringJoiner line = new StringJoiner(" ");
        for (int position = 2; position <= arguments.count(); position++) {
            if (Values.isText(arguments.get(position))) {
                LuaString piece = arguments.string(position);
                arguments.heap().reserveCopies((long) line.length() + piece.length());
                line.add(piece.bytes().toString());
            }
        }
        // A script's text must not be able to pose as a line of the server's own.
        String text = line.toString().replaceAll("\\p{Cntrl}", " ");
        LoggerFactory.getLogger("dev.lapse.script")
                .atLevel(LOG_LEVELS.get(level))
                .log("{}", text);
        return Values.NONE;
    }
}
