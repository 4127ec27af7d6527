package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Info;
import dev.lapse.cli.text.Console;
import dev.lapse.cli.text.Text;
import dev.lapse.host.Endpoint;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that a move needs to know, found without changing anything.
 *
 * @param source where the new server is to find the old, or null if it follows that already
 * @param users null if they are left alone
 * @param inbound how the new server logs in to the old, to sync
 * @param outbound how the old server logs in to the new, from the swap on
 */
record Preparation(
        Server from,
        Server to,
        Facts origin,
        Facts target,
        @Nullable Endpoint source,
        Sentinels sentinels,
        @Nullable Users users,
        Login inbound,
        Login outbound,
        long maxPauseMillis) {

    /** What the command line gives. */
    record Request(
            Server from,
            Server to,
            List<Address> sentinels,
            @Nullable Endpoint fromAddress,
            Options options) {}

    /** Empty if the plan has gained a problem. */
    static Optional<Preparation> of(Request request, Plan plan, Console console) {
        Server from = request.from();
        Server to = request.to();
        Options options = request.options();
        Info fromInfo = from.greet();
        Info toInfo = to.greet();
        console.say("From: ", describe(from, fromInfo));
        console.say("To:   ", describe(to, toInfo));
        Checks.kindOf(from, fromInfo, plan);
        Checks.kindOf(to, toInfo, plan);
        if (!plan.problems.isEmpty()) {
            return Optional.empty();
        }
        Facts origin = Facts.of(from, fromInfo);
        Facts target = Facts.of(to, toInfo);
        new Checks(origin, target, options, plan).run();
        if (fromInfo.isReplica()) {
            return Optional.empty();
        }
        Rights.check(from, plan);
        Rights.check(to, plan);
        Users users = options.keepUsers ? null : new Users(from, to, target, plan);
        Optional<Login> inbound = Login.find(target, origin, from);
        // With the users copied, the new server will accept what the old one does now.
        Server model = options.keepUsers ? to : from;
        Optional<Login> outbound = Login.find(origin, target, model);
        if (inbound.isEmpty() || outbound.isEmpty()) {
            plan.problem(
                    "Neither a masterauth nor the URI gives a login that may run PSYNC and REPLCONF on %s.",
                    inbound.isEmpty() ? from : to);
        }
        if (!toInfo.isReplica() && SentinelSearch.listeners(to) > 0) {
            plan.problem("A Sentinel watches %s as a primary, and would fail it over once it is a replica.", to);
        }
        try (Sentinels sentinels =
                new Sentinels(SentinelSearch.find(from, origin, request.sentinels(), plan), origin, target)) {
            new SentinelChecks(sentinels.members(), from, origin, target, plan).run();
            Endpoint known = Optional.ofNullable(request.fromAddress())
                    .or(sentinels::addressOfPrimary)
                    .orElse(null);
            boolean passwordless = User.allOf(model).values().stream()
                    .anyMatch(user -> user.name().equals("default") && user.has("nopass"));
            Endpoint source = new Route(from, origin, to, target, plan).source(known, passwordless);
            if (!plan.problems.isEmpty()) {
                return Optional.empty();
            }
            long maxPauseMillis = Math.min(options.maxPauseMillis, sentinels.tolerablePauseMillis());
            Preparation prepared = new Preparation(
                    from,
                    to,
                    origin,
                    target,
                    source,
                    sentinels,
                    users,
                    inbound.orElseThrow(),
                    outbound.orElseThrow(),
                    maxPauseMillis);
            prepared.outline(plan);
            return Optional.of(prepared);
        }
    }

    private static String describe(Server server, Info info) {
        return Text.format(
                "%s, %s, a %s with %s",
                server,
                info.product(),
                info.isReplica() ? "replica" : "primary",
                Text.count(info.keyspaceTotal("keys"), "key", "keys"));
    }

    private void outline(Plan plan) {
        if (source == null) {
            plan.step("Wait until %s, which is a replica already, is in step.", to);
        } else {
            plan.step("Sync %s from %s, logging in %s.", to, source, inbound);
        }
        if (sentinels.exist()) {
            plan.step(
                    "Give %s replica-priority 1 for the move, and wait until the Sentinels of %s have seen that.",
                    to, sentinels.members().get(0).group());
        }
        plan.step(
                "Swap the roles, holding writes for %,d ms at most. %s becomes a read-only replica, logging in %s.",
                maxPauseMillis, from, outbound);
        if (sentinels.exist()) {
            plan.step("Have the Sentinels announce %s, and disconnect the clients of %s.", to, from);
        }
        plan.step("Save the roles, logins and users in the servers' own files, where they have any.");
    }
}
