package dev.lapse.command.keys;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.NoRoomException;
import dev.lapse.command.Options;
import dev.lapse.config.AccessSettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.report.Info;
import dev.lapse.engine.table.Category;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.KeySpec;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.host.Endpoint;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.rdb.DumpPayload;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Moves keys to another server. As in Redis it holds the engine until the target has answered, so that no client can
 * change a key on its way, and a key goes here only once the target has it.
 */
public final class MigrateCommand {
    private static final int FIRST_OPTION = 6;
    private static final int MAX_KEPT_LINKS = 64;
    private static final long DEFAULT_TIMEOUT_MILLIS = 1000;

    /** A link is used again only with the credentials that it was opened with. */
    private record Target(Endpoint address, List<Bytes> credentials) {}

    private record Order(Target target, long database, long timeoutMillis, boolean copy, boolean replace) {}

    private final Engine engine;
    private final Map<Target, MigrationLink> links = new HashMap<>();

    private MigrateCommand(Engine engine) {
        this.engine = engine;
    }

    public static void install(Engine engine) {
        MigrateCommand command = new MigrateCommand(engine);
        engine.commands()
                .family(Group.GENERIC)
                .removes(
                        "migrate host port key|\"\" db timeout [COPY] [REPLACE] [AUTH password | AUTH2 user password]"
                                + " [KEYS key [key ...]]",
                        "Moves keys to another server.",
                        command::migrate)
                .keys(MigrateCommand::findKeys)
                .in(Category.DANGEROUS);
        engine.timers().every(1000, () -> command.links.values().removeIf(MigrationLink::closeIfIdle));
        engine.info().add(Info.Section.STATS, fields -> fields.add("migrate_cached_sockets", command.links.size()));
    }

    private static void findKeys(Request request, KeySpec.Visitor visitor) {
        int at = FIRST_OPTION;
        while (at < request.count() && !request.word(at).is("KEYS")) {
            at += request.word(at).is("AUTH2") ? 3 : request.word(at).is("AUTH") ? 2 : 1;
        }
        boolean listed = at < request.count();
        new KeySpec.Range(listed ? at + 1 : 3, listed ? -1 : 3, 1, KeyUse.TAKE).find(request, visitor);
    }

    private void migrate(Call call) {
        // This near the limit a script or transaction may be taken back, and the other server would keep its copy.
        if (call.keyspace().savepoint().isOpen()) {
            throw new NoRoomException(0);
        }

        boolean copy = false;
        boolean replace = false;
        List<Bytes> credentials = List.of();
        List<Bytes> keys = call.args(3, 4);
        for (Options options = new Options(call, FIRST_OPTION); options.hasMore(); ) {
            if (options.take("COPY")) {
                copy = true;
            } else if (options.take("REPLACE")) {
                replace = true;
            } else if (options.take("AUTH", 1)) {
                credentials = List.of(secret(call, options));
            } else if (options.take("AUTH2", 2)) {
                credentials = List.of(secret(call, options), secret(call, options));
            } else if (options.take("KEYS")) {
                if (!call.arg(3).isEmpty()) {
                    throw new ErrorReply(
                            "ERR When using MIGRATE KEYS option, the key argument must be set to the empty string");
                }
                keys = call.args(options.position());
                break;
            } else {
                throw ErrorReply.syntax();
            }
        }
        long timeoutMillis = call.integer(5) > 0 ? call.integer(5) : DEFAULT_TIMEOUT_MILLIS;
        long database = call.integer(4);
        List<Bytes> present = new ArrayList<>(new LinkedHashSet<>(keys));
        present.removeIf(key -> call.db().inspect(key) == null);
        if (present.isEmpty()) {
            call.reply().status("NOKEY");
            return;
        }
        Endpoint address = new Endpoint(call.arg(1).toString(), (int) call.integer(2, 1, 65_535));
        move(call, present, new Order(new Target(address, credentials), database, timeoutMillis, copy, replace));
        call.reply().ok();
    }

    private static Bytes secret(Call call, Options options) {
        int index = options.value();
        call.keepSecret(index);
        return call.arg(index).copy();
    }

    private void move(Call call, List<Bytes> keys, Order order) {
        MigrationLink link = link(order.target);
        link.prepare(order.target.credentials, order.database, order.timeoutMillis);
        keys.forEach(key -> link.send(restore(call, key, order.replace)));
        List<Bytes> moved = new ArrayList<>();
        ErrorReply firstRefusal = null;
        try {
            for (Bytes key : keys) {
                ErrorReply refusal = link.awaitReply(order.timeoutMillis);
                if (refusal == null && !order.copy) {
                    call.db().delete(key);
                    moved.add(key);
                }
                firstRefusal = firstRefusal == null ? refusal : firstRefusal;
            }
        } finally {
            if (!moved.isEmpty()) {
                call.effect("DEL").addAll(moved);
            }
        }
        if (firstRefusal != null) {
            throw firstRefusal;
        }
    }

    /** The time left goes rather than the deadline, because the target has a clock of its own. */
    private static List<Bytes> restore(Call call, Bytes key, boolean replace) {
        Entry entry = Objects.requireNonNull(call.db().inspectForWrite(key));
        long ttl = entry.deadline() == Database.NEVER ? 0 : Math.max(1, entry.deadline() - call.now());
        call.claimWork(3 * entry.bytes());
        List<Bytes> words =
                new ArrayList<>(List.of(Bytes.of("RESTORE"), key, Bytes.of(ttl), DumpPayload.of(entry.value())));
        if (replace) {
            words.add(Bytes.of("REPLACE"));
        }
        return words;
    }

    private MigrationLink link(Target target) {
        links.values().removeIf(MigrationLink::closeIfOutOfStep);
        if (links.size() == MAX_KEPT_LINKS && !links.containsKey(target)) {
            links.values().forEach(MigrationLink::close);
            links.clear();
        }
        boolean withTls = engine.config().get(AccessSettings.TLS_CLUSTER);
        return links.computeIfAbsent(target, absent -> new MigrationLink(engine.host(), target.address, withTls));
    }
}
