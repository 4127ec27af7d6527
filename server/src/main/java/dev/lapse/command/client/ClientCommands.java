package dev.lapse.command.client;

import static dev.lapse.engine.table.Flag.ADMIN;
import static dev.lapse.engine.table.Flag.NOSCRIPT;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.client.Pause;
import dev.lapse.engine.client.Session;
import dev.lapse.engine.client.Suspension;
import dev.lapse.engine.dispatch.Blocking;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.loop.Timers;
import dev.lapse.resp.ErrorReply;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** {@code CLIENT}: what a connection says about itself, and what an operator does to connections. */
public final class ClientCommands {
    private final Engine engine;
    private final Family family;
    private Timers.@Nullable Timer pauseEnd;

    private ClientCommands(Engine engine) {
        this.engine = engine;
        this.family =
                engine.commands().family(Group.CONNECTION).container("client", "Inspects and controls connections.");
    }

    public static void install(Engine engine) {
        new ClientCommands(engine).declare();
    }

    private void declare() {
        add(
                "id",
                "Returns the connection's id.",
                call -> call.reply().integer(call.client().id()));
        add(
                "info",
                "Describes the connection.",
                call -> call.reply().verbatim(ClientLine.of(engine, call.client()) + "\n"));
        add(
                "getname",
                "Returns the connection's name.",
                call -> call.reply().bulk(call.client().session().name));
        add("setname name", "Names the connection.", ClientCommands::setName);
        add("setinfo LIB-NAME name | LIB-VER version", "Records the client library.", ClientCommands::setInfo)
                .arity(4);
        add(
                "capa capability [capability ...]",
                "With redirect, has a replica send the connection to its primary.",
                ClientCommands::declareCapabilities);
        add("reply ON|OFF|SKIP", "Switches replies off, for good or for one command.", ClientCommands::reply);
        add(
                "no-touch ON|OFF",
                "Keeps the connection's reads from counting as uses.",
                call -> call.client().session().noTouch = acknowledgeSwitch(call));
        add(
                        "no-evict ON|OFF",
                        "Spares the connection when clients hold too much memory.",
                        call -> call.client().session().noEvict = acknowledgeSwitch(call))
                .with(ADMIN);
        add("list " + ClientFilter.USAGE, "Describes connections.", ClientSelection::list)
                .with(ADMIN);
        add("kill ip:port | " + ClientFilter.USAGE, "Closes connections.", ClientSelection::kill)
                .arity(-3)
                .with(ADMIN);
        add("unblock id [TIMEOUT | ERROR]", "Ends a connection's blocking command.", this::unblock)
                .with(ADMIN);
        add("pause ms [WRITE | ALL]", "Holds clients' commands back for a time.", this::pause)
                .with(ADMIN);
        add("unpause", "Ends a pause.", this::unpause).with(ADMIN);

        Tracking tracking = new Tracking(engine);
        TrackingCommands caching = new TrackingCommands(engine.clients(), tracking);
        add(
                "tracking ON|OFF [REDIRECT id] [PREFIX prefix ...] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]",
                "Asks to be told when cached keys change.",
                caching::switchTracking);
        add("caching YES|NO", "Says whether the next command's keys are cached.", TrackingCommands::caching);
        add(
                "getredir",
                "Returns the id that invalidations go to.",
                call -> call.reply().integer(TrackingState.redirectOf(call.client())));
        add("trackinginfo", "Describes the connection's caching.", TrackingCommands::describe);
    }

    private Command add(String usage, String summary, Consumer<Call> handler) {
        return family.add(usage, summary, handler).anyTime().with(NOSCRIPT);
    }

    private static void setName(Call call) {
        ClientNames.check(call.arg(2));
        ClientNames.set(call.client(), call.arg(2));
        call.reply().ok();
    }

    private static void setInfo(Call call) {
        Bytes attribute = call.arg(2);
        if (!attribute.is("LIB-NAME") && !attribute.is("LIB-VER")) {
            throw new ErrorReply("ERR Unrecognized option '" + attribute + "'");
        }
        if (!ClientNames.isPrintableWord(call.arg(3))) {
            throw new ErrorReply("ERR " + attribute + " cannot contain spaces, newlines or special characters.");
        }
        if (attribute.is("LIB-NAME")) {
            call.client().session().libraryName = call.arg(3).copy();
        } else {
            call.client().session().libraryVersion = call.arg(3).copy();
        }
        call.reply().ok();
    }

    /** A client may name capabilities that only later servers know. */
    private static void declareCapabilities(Call call) {
        call.client().session().followsRedirects |= call.args(2).stream().anyMatch(word -> word.is("REDIRECT"));
        call.reply().ok();
    }

    private static void reply(Call call) {
        Session session = call.client().session();
        if (call.arg(2).is("SKIP")) {
            session.repliesToSkip = 2;
        } else {
            session.repliesOff = !acknowledgeSwitch(call);
            session.repliesToSkip = 0;
        }
    }

    private static boolean acknowledgeSwitch(Call call) {
        boolean on = Options.either(call.arg(2), "ON", "OFF");
        call.reply().ok();
        return on;
    }

    private void unblock(Call call) {
        boolean withError = hasMode(call, "ERROR", "TIMEOUT", "ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
        Client target = engine.clients().withId(call.integer(2));
        Suspension waiting = target == null ? null : target.suspension();
        if (waiting == null || !waiting.isInterruptible()) {
            call.reply().integer(0);
            return;
        }
        if (withError) {
            waiting.fail("UNBLOCKED client unblocked via CLIENT UNBLOCK");
        } else {
            waiting.timeOut();
        }
        call.reply().integer(1);
    }

    /** Whether the optional last word is the mode, rather than the default. Any other word is this error. */
    private static boolean hasMode(Call call, String mode, String usual, String error) {
        Options.requireAtMost(call, 4);
        if (call.count() == 4 && !call.arg(3).is(mode) && !call.arg(3).is(usual)) {
            throw new ErrorReply(error);
        }
        return call.count() == 4 && call.arg(3).is(mode);
    }

    private void pause(Call call) {
        boolean writesOnly = hasMode(call, "WRITE", "ALL", "ERR CLIENT PAUSE mode must be WRITE or ALL");
        long millis = Blocking.timeoutFromMillis(call, 2);
        engine.pause().begin(Pause.Reason.CLIENT_COMMAND, writesOnly ? Pause.Scope.WRITES : Pause.Scope.ALL);
        if (pauseEnd == null || millis > pauseEnd.remainingMillis()) {
            cancelPauseEnd();
            pauseEnd = engine.timers().timeout(millis, this::endPause);
        }
        call.reply().ok();
    }

    private void unpause(Call call) {
        endPause();
        call.reply().ok();
    }

    private void endPause() {
        cancelPauseEnd();
        engine.pause().end(Pause.Reason.CLIENT_COMMAND);
    }

    private void cancelPauseEnd() {
        if (pauseEnd != null) {
            pauseEnd.cancel();
            pauseEnd = null;
        }
    }
}
