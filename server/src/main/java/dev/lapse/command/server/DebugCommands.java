package dev.lapse.command.server;

import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.keyspace.Database;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;

/** Controls for tests and experiments. All of them need {@code enable-debug-command}. */
public final class DebugCommands {
    private DebugCommands() {}

    public static void declare(CommandTable table) {
        table.family(Group.SERVER).container("debug", "Controls for tests and experiments.");
        Objects.requireNonNull(table.named("debug"))
                .with(Flag.ADMIN, Flag.NOSCRIPT)
                .anyTime();
        add(table, "set-active-expire 0|1", "Switches background expiry off or on.", DebugCommands::setSweeping);
        add(
                table,
                "digest",
                "Returns a fingerprint of all stored keys, the same as Redis's.",
                call -> call.reply().status(Digest.of(call.keyspace())));
        add(table, "digest-value [key ...]", "Returns a fingerprint of each key's value.", DebugCommands::digestValues);
        add(table, "sleep seconds", "Stops the whole server for a time.", DebugCommands::sleep);
        add(
                        table,
                        "populate count [prefix [size]]",
                        "Fills the database with numbered strings.",
                        DebugCommands::populate)
                .with(Flag.WRITE, Flag.DENYOOM);
    }

    /** Declares a subcommand of {@code DEBUG}. */
    public static Command add(CommandTable table, String usage, String summary, Consumer<Call> handler) {
        Family debug = table.subcommandsOf("debug");
        return debug.administers(usage, summary, handler).anyTime().with(Flag.DEBUG_ONLY);
    }

    private static void setSweeping(Call call) {
        call.keyspace().setSweeping(call.integer(2) != 0);
        call.reply().ok();
    }

    private static void digestValues(Call call) {
        call.reply().array(call.count() - 2L);
        call.args(2)
                .forEach(
                        key -> call.reply().status(Digest.of(call.db().listing().stored(key))));
    }

    private static void sleep(Call call) {
        call.engine().host().clock().sleep((long) (Math.max(0, call.decimal(2)) * 1e9));
        call.reply().ok();
    }

    private static void populate(Call call) {
        Options.requireAtMost(call, 5);
        long count = call.positive(2);
        String prefix = call.count() > 3 ? call.arg(3).toString() : "key";
        int size = call.count() > 4 ? (int) call.integer(4, 0, Integer.MAX_VALUE / 4) : 0;
        for (long n = 0; n < count; n++) {
            Bytes key = Bytes.of(prefix + ":" + n);
            Bytes text = Bytes.of("value:" + n);
            Bytes value = size == 0 ? text : Bytes.wrap(Arrays.copyOf(text.array(), size));
            if (!call.db().existsForWrite(key)) {
                call.db().putString(key, value, Database.NEVER);
                call.effect("SET").add(key).add(value);
            }
        }
        call.reply().ok();
    }
}
