package dev.lapse.command.client;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.engine.client.Clients;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The subcommands of {@code CLIENT} for client-side caching. */
record TrackingCommands(Clients clients, Tracking tracking) {
    private static final String SWITCH_OFF_FIRST =
            " before disabling tracking for this client, and then re-enabling it with a different mode.";
    private static final String NO_OVERLAP = "'. Prefixes for a single client must not overlap.";

    void switchTracking(Call call) {
        List<Bytes> prefixes = new ArrayList<>();
        TrackingState wanted = readOptions(call, prefixes);
        if (Options.either(call.arg(2), "OFF", "ON")) {
            tracking.disable(call.client());
        } else {
            TrackingState current = TrackingState.of(call.client());
            checkModes(wanted, current == null ? wanted : current, !prefixes.isEmpty());
            checkPrefixes(prefixes, current == null ? Set.of() : current.prefixes);
            TrackingState state = tracking.enable(
                    call.client(), wanted.broadcast && prefixes.isEmpty() ? List.of(Bytes.EMPTY) : prefixes);
            state.broadcast = wanted.broadcast;
            state.optIn = wanted.optIn;
            state.optOut = wanted.optOut;
            state.noLoop = wanted.noLoop;
            state.redirect = wanted.redirect;
            state.redirectBroken = false;
        }
        call.reply().ok();
    }

    static void caching(Call call) {
        TrackingState state = TrackingState.of(call.client());
        if (state == null) {
            throw new ErrorReply(
                    "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled");
        }
        boolean yes = Options.either(call.arg(2), "YES", "NO");
        if (yes ? !state.optIn : !state.optOut) {
            throw new ErrorReply("ERR CLIENT CACHING " + (yes ? "YES" : "NO")
                    + " is only valid when tracking is enabled in " + (yes ? "OPTIN" : "OPTOUT") + " mode.");
        }
        state.excepted = true;
        call.reply().ok();
    }

    static void describe(Call call) {
        TrackingState state = TrackingState.of(call.client());
        List<String> flags = state == null ? List.of("off") : flagsOf(state);
        Reply reply = call.reply().map(3).bulk("flags").set(flags.size());
        flags.forEach(reply::bulk);
        reply.bulk("redirect").integer(TrackingState.redirectOf(call.client()));
        reply.bulk("prefixes").bulks(state == null ? List.of() : state.prefixes);
    }

    private static List<String> flagsOf(TrackingState state) {
        String flags = "on"
                + (state.broadcast ? " bcast" : "")
                + (state.optIn ? " optin" + (state.excepted ? " caching-yes" : "") : "")
                + (state.optOut ? " optout" + (state.excepted ? " caching-no" : "") : "")
                + (state.noLoop ? " noloop" : "")
                + (state.redirectBroken ? " broken_redirect" : "");
        return List.of(flags.split(" "));
    }

    private TrackingState readOptions(Call call, List<Bytes> prefixes) {
        TrackingState wanted = new TrackingState();
        for (Options options = new Options(call, 3); options.hasMore(); ) {
            switch (options.keyword()) {
                case "REDIRECT" -> wanted.redirect = redirect(call, options.value(), wanted.redirect);
                case "PREFIX" -> prefixes.add(call.arg(options.value()).copy());
                case "BCAST" -> wanted.broadcast = true;
                case "OPTIN" -> wanted.optIn = true;
                case "OPTOUT" -> wanted.optOut = true;
                case "NOLOOP" -> wanted.noLoop = true;
                default -> throw ErrorReply.syntax();
            }
        }
        return wanted;
    }

    private long redirect(Call call, int index, long earlier) {
        if (earlier != 0) {
            throw new ErrorReply("ERR A client can only redirect to a single other client");
        }
        long id = call.integer(index);
        if (clients.withId(id) == null) {
            throw new ErrorReply("ERR The client ID you want redirect to does not exist");
        }
        return id;
    }

    private static void checkModes(TrackingState wanted, TrackingState current, boolean hasPrefixes) {
        if (hasPrefixes && !wanted.broadcast) {
            throw new ErrorReply("ERR PREFIX option requires BCAST mode to be enabled");
        }
        if (wanted.broadcast != current.broadcast) {
            throw new ErrorReply("ERR You can't switch BCAST mode on/off" + SWITCH_OFF_FIRST);
        }
        if (wanted.broadcast && (wanted.optIn || wanted.optOut)) {
            throw new ErrorReply("ERR OPTIN and OPTOUT are not compatible with BCAST");
        }
        if (wanted.optIn && wanted.optOut) {
            throw new ErrorReply("ERR You can't use both OPTIN and OPTOUT");
        }
        if ((wanted.optIn && current.optOut) || (wanted.optOut && current.optIn)) {
            throw new ErrorReply("ERR You can't switch OPTIN/OPTOUT mode" + SWITCH_OFF_FIRST);
        }
    }

    private static void checkPrefixes(List<Bytes> added, Set<Bytes> existing) {
        for (int i = 0; i < added.size(); i++) {
            refuseOverlap(added.get(i), existing, "an existing");
            refuseOverlap(added.get(i), added.subList(i + 1, added.size()), "another provided");
        }
    }

    private static void refuseOverlap(Bytes prefix, Iterable<Bytes> others, String which) {
        for (Bytes other : others) {
            if (prefix.startsWith(other) || other.startsWith(prefix)) {
                throw new ErrorReply(
                        "ERR Prefix '" + prefix + "' overlaps with " + which + " prefix '" + other + NO_OVERLAP);
            }
        }
    }
}
