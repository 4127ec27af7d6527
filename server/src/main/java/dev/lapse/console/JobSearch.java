package dev.lapse.console;

import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lapse.bytes.Bytes;
import dev.lapse.config.Config;
import dev.lapse.config.ExpirySettings;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.engine.table.Obstacles;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.keyspace.query.SoonestKeys;
import dev.lapse.keyspace.query.SoonestKeys.Scope;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code /api/jobs}: a page of the live keys under counted prefixes, soonest first.
 *
 * <p>A page is a range of ranks and not a range of deadlines, which renewals would soon leave empty.
 */
final class JobSearch implements Answer {
    static final int MAX_ROWS = 200;
    static final int MAX_OFFSET = 100_000;

    /** A search stops counting here, so that a common word costs no more than a rare one. */
    static final int MAX_COUNTED = 10_000;

    /** {@code prefix} is null for every counted one, and {@code withinMillis} is 0 for any time left. */
    record Query(@Nullable Bytes prefix, SearchText search, long withinMillis, int offset, int limit) {}

    private record Job(String key, String type, @Nullable String owner, long leftMillis, boolean exact) {}

    /** No deadline is -1, and so the largest unsigned. */
    private static final Comparator<Job> ORDER = Comparator.comparing((Job job) -> !job.exact())
            .thenComparing(Job::leftMillis, Long::compareUnsigned)
            .thenComparing(Job::key);

    private final Config config;
    private final Keyspace keyspace;
    private final Obstacles obstacles;
    private final Database database;
    private final Visitor visitor;
    private final Query query;
    private final List<Bytes> counted;
    private final Scope scope;
    private final @Nullable Bytes exactKey;
    private final int most;
    private final SoonestKeys soonest;
    private int steps;

    JobSearch(Config config, Keyspace keyspace, Obstacles obstacles, Database database, Visitor visitor, Query query) {
        this.config = config;
        this.keyspace = keyspace;
        this.obstacles = obstacles;
        this.database = database;
        this.visitor = visitor;
        this.query = query;
        counted = config.get(ExpirySettings.COUNTED_PREFIXES);
        scope = new Scope(
                positionsOf(query.prefix(), counted),
                query.withinMillis() == 0 ? Database.NEVER : keyspace.now() + query.withinMillis());
        exactKey = query.search().isEmpty()
                ? null
                : query.search().wholeKeys().stream()
                        .filter(this::isJob)
                        .findFirst()
                        .orElse(null);
        most = Math.max(query.offset() + query.limit(), query.search().isEmpty() ? 0 : MAX_COUNTED) + 1;
        soonest = new SoonestKeys(keyspace, database, scope, most, this::matches);
    }

    @Override
    public @Nullable Response step() {
        refuseIf(Obstacle.LOADING);
        refuseIf(Obstacle.STALE);
        if (!counted.equals(config.get(ExpirySettings.COUNTED_PREFIXES))) {
            throw new Refusal(SERVICE_UNAVAILABLE, "The counted prefixes have just changed.");
        }
        steps++;
        if (!soonest.step()) {
            return null;
        }
        List<Job> page = page();
        return Response.json(json -> write(page, json));
    }

    private static Map<Integer, Bytes> positionsOf(@Nullable Bytes wanted, List<Bytes> counted) {
        Map<Integer, Bytes> positions = new HashMap<>();
        (wanted == null ? counted : List.of(wanted)).forEach(prefix -> positions.put(counted.indexOf(prefix), prefix));
        return positions;
    }

    private void refuseIf(Obstacle obstacle) {
        String error = obstacles.errorOf(obstacle);
        if (error != null) {
            throw new Refusal(SERVICE_UNAVAILABLE, error.substring(error.indexOf(' ') + 1));
        }
    }

    private boolean isJob(Bytes key) {
        Entry entry = database.listing().peek(key);
        return entry != null && scope.holds(entry) && visitor.mayRead(database.index(), key);
    }

    private boolean matches(Entry entry) {
        Bytes key = entry.key();
        return !key.equals(exactKey)
                && (query.search().isEmpty() || hasText(entry))
                && visitor.mayRead(database.index(), entry.key());
    }

    private boolean hasText(Entry entry) {
        if (query.search().isIn(entry.key())) {
            return true;
        }
        Bytes owner = Owner.of(entry, visitor, keyspace.now());
        return owner != null && query.search().isIn(owner);
    }

    /** Read at the end, so that after a long search the rows are still of one instant. */
    private List<Job> page() {
        List<Job> page = new ArrayList<>();
        Stream.concat(Stream.ofNullable(exactKey), soonest.keys())
                .skip(query.offset())
                .limit(query.limit())
                .forEach(key -> {
                    Entry entry = database.listing().peek(key);
                    if (entry != null) {
                        page.add(jobOf(key, entry));
                    }
                });
        page.sort(ORDER);
        return page;
    }

    private Job jobOf(Bytes key, Entry entry) {
        long now = keyspace.now();
        long deadline = entry.effectiveDeadline();
        Bytes owner = Owner.of(entry, visitor, now);
        return new Job(
                Text.shortened(key),
                entry.type().name(),
                owner == null ? null : Text.shortened(owner),
                deadline == Database.NEVER ? -1 : deadline - now,
                key.equals(exactKey));
    }

    /** {@code found} is how many there are or, if {@code cut}, a number that they exceed. */
    private void write(List<Job> page, JsonGenerator json) throws IOException {
        int found = soonest.count() + (exactKey == null ? 0 : 1);
        json.writeNumberField("found", Math.min(found, most - 1));
        json.writeBooleanField("cut", found >= most);
        json.writeNumberField("steps", steps);
        Response.writeObjects("jobs", page, json, job -> {
            json.writeStringField("key", job.key());
            json.writeStringField("type", job.type());
            json.writeStringField("owner", job.owner());
            json.writeNumberField("leftMillis", job.leftMillis());
            json.writeBooleanField("exact", job.exact());
        });
    }
}
