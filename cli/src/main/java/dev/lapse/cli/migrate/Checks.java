package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.Room;
import dev.lapse.cli.text.Text;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Whether one server can take another's place, as far as their own accounts tell. */
record Checks(Facts from, Facts to, Options options, Plan plan) {
    /** Listed as modules, but part of the server. Any use of them shows in the commands called. */
    private static final Set<String> BUILT_IN_MODULES = Set.of("lua", "vectorset");

    private static final List<String> SETTINGS_THAT_CLIENTS_NOTICE =
            List.of("maxmemory-policy", "notify-keyspace-events", "appendonly");

    private static final long MAX_SKEW_MILLIS = 1000;

    /** What has to hold before the other questions can even be asked. */
    static void kindOf(Object server, Info info, Plan plan) {
        if (info.has("sentinel_masters")) {
            plan.problem("%s is a Sentinel. Give the address of the server itself.", server);
        } else if (info.isQuorumMember()) {
            plan.problem(
                    "%s is a member of a quorum, which elects its own primary. The way in is to migrate to a single Lapse,"
                            + " start that again with its own address as quorum-members, and grow it with 'lapse quorum add'."
                            + " docs/quorum.md has the steps, and the way out.",
                    server);
        } else if (info.isCluster()) {
            plan.problem("%s is a node of a cluster, and only a standalone server can be moved.", server);
        } else if (info.text("redis_version").matches("[0-6]\\..*")) {
            plan.problem(
                    "%s is %s, and both servers must be Redis 7.0 or later, Valkey or Lapse, so that each can follow"
                            + " the other. docs/migrating.md has the steps for an older one.",
                    server, info.product());
        } else if (info.number("loading") == 1 && !info.isReplica()) {
            plan.problem("%s is still loading its data.", server);
        }
    }

    void run() {
        if (from.info().text("run_id").equals(to.info().text("run_id"))) {
            plan.problem("%s and %s are the same server.", from.name(), to.name());
            return;
        }
        roles();
        modulesAndCommands();
        fieldDeadlines();
        room();
        readinessForWrites();
        clocks();
        for (String setting : SETTINGS_THAT_CLIENTS_NOTICE) {
            if (!from.setting(setting).equals(to.setting(setting))) {
                plan.note(
                        "%s is \"%s\" on %s and stays \"%s\" on %s.",
                        setting, from.setting(setting), from.name(), to.setting(setting), to.name());
            }
        }
    }

    private void roles() {
        Info source = from.info();
        Info target = to.info();
        if (source.isReplica()) {
            plan.problem(
                    "%s is not a primary: it follows %s:%s.%s",
                    from.name(),
                    source.text("master_host"),
                    source.text("master_port"),
                    !target.isReplica() && source.sharesHistoryWith(target)
                            ? " " + to.name() + " is the primary already."
                            : "");
            return;
        }
        if (!source.text("master_failover_state").equals("no-failover")) {
            plan.problem("%s is in the middle of a FAILOVER.", from.name());
        }
        if (target.isReplica() && target.sharesHistoryWith(source)) {
            faithfulness(to.name(), target, plan);
        } else if (options.replace) {
            plan.note("The sync discards the %s of %s.", Text.count(target.storedKeys(), "key", "keys"), to.name());
        } else if (target.storedKeys() > 0 || target.number("number_of_libraries") > 0) {
            plan.problem(
                    "%s holds %s and %s of its own, which the sync would discard. Check the"
                            + " order of FROM and TO, or allow it with --replace.",
                    to.name(),
                    Text.count(target.storedKeys(), "key", "keys"),
                    Text.count(target.number("number_of_libraries"), "function library", "function libraries"));
        } else if (target.isReplica() && target.isLinkUp()) {
            plan.problem("%s follows another primary. Allow its reuse with --replace.", to.name());
        }
    }

    /** Redis skips a command of its primary's that fails, and carries on without it. */
    static void faithfulness(Object replica, Info info, Plan plan) {
        if (info.has("replica_stop_cause")) {
            plan.problem("%s has stopped following: %s.", replica, info.text("replica_stop_cause"));
        } else if (info.number("unexpected_error_replies") > 0) {
            plan.problem(
                    "%s failed to apply %,d of its primary's commands, so its data may differ. Its log names them."
                            + " Once their cause is gone, start it again without its data.",
                    replica, info.number("unexpected_error_replies"));
        }
    }

    private void modulesAndCommands() {
        for (String module : new TreeSet<>(from.modules())) {
            boolean unused = options.unusedModules.stream().anyMatch(module::equalsIgnoreCase);
            if (!to.modules().contains(module) && !BUILT_IN_MODULES.contains(module) && !unused) {
                plan.problem(
                        "%s has the module %s, which %s lacks. If no client needs it, say so with --unused-module %s.",
                        from.name(), module, to.name(), module);
            }
        }
        List<String> missing = from.info().commandsCalled().stream()
                .filter(command -> !to.commands().contains(command))
                .toList();
        List<String> writes =
                missing.stream().filter(from.writesCalled()::contains).toList();
        if (!writes.isEmpty()) {
            plan.problem(
                    "Clients of %s have written with %s, which %s lacks. If they no longer do, clear the record with"
                            + " CONFIG RESETSTAT.",
                    from.name(), String.join(", ", writes), to.name());
        } else if (!missing.isEmpty()) {
            plan.note(
                    "Clients of %s have called %s, which %s lacks.",
                    from.name(), String.join(", ", missing), to.name());
        }
    }

    private void fieldDeadlines() {
        long hashes = from.info().keyspaceTotal("subexpiry") + from.info().keyspaceTotal("keys_with_volatile_items");
        if (hashes > 0 && !to.commands().contains("hpexpireat")) {
            plan.problem(
                    "%s has %,d hashes with field deadlines, which %s cannot hold.",
                    from.name(), hashes, to.info().product());
        }
    }

    /** Servers differ in what a key costs them, so this catches a plain misfit, and the sync shows the real size. */
    private void room() {
        long bytes = from.info().dataBytes();
        boolean synced = to.info().isReplica() && to.info().sharesHistoryWith(from.info());
        fit(to.name(), to.info(), synced ? to.info().heldBytes() : bytes, plan);
        if (to.number("databases") < from.number("databases")) {
            plan.problem(
                    "%s has %d databases and %s only %d. Start it with as many.",
                    from.name(), from.number("databases"), to.name(), to.number("databases"));
        }
    }

    static void fit(Object server, Info info, long bytes, Plan plan) {
        Room.shortfall(server, info, bytes).ifPresent(shortfall -> plan.problem("%s", shortfall));
    }

    private void readinessForWrites() {
        long replicas = to.info().number("connected_slaves") + 1;
        if (to.number("min-replicas-to-write") > replicas && to.number("min-replicas-max-lag") > 0) {
            plan.problem(
                    "%s has min-replicas-to-write %d and would start out with %d, so it would refuse writes. Lower it"
                            + " for the move.",
                    to.name(), to.number("min-replicas-to-write"), replicas);
        }
        boolean savesFail = to.info().text("rdb_last_bgsave_status").equals("err")
                && to.isOn("stop-writes-on-bgsave-error")
                && !to.setting("save").isEmpty();
        if (savesFail || to.info().text("aof_last_write_status").equals("err")) {
            plan.problem("%s cannot write to its disk, so it would refuse writes.", to.name());
        }
        if (to.info().isReplica() && !to.isOn("replica-read-only")) {
            plan.problem(
                    "%s is a writable replica, so its data may differ. Set replica-read-only yes, and start it again"
                            + " without its data.",
                    to.name());
        }
    }

    /** Deadlines are absolute. Lapse in exact mode takes on its primary's time; any other server has its own. */
    private void clocks() {
        long skewMillis = Math.abs(to.clockMillis() - from.clockMillis());
        if (skewMillis > MAX_SKEW_MILLIS && !to.info().text("expiry_mode").equals("exact")) {
            plan.problem(
                    "The clocks of %s and %s are %,d ms apart, and every deadline would move by as much.",
                    from.name(), to.name(), skewMillis);
        }
    }
}
