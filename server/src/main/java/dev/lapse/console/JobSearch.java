package dev.lapse.console;

import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lapse.bytes.Bytes;
import dev.lapse.config.ExpirySettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.Obstacle;
import dev.lapse.keyspace.Database;
import dev.lapse.keyspace.Entry;
import dev.lapse.keyspace.Listing;
import dev.lapse.value.ValueType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * {@code /api/jobs}: a page of the live keys under a counted prefix.
 *
 * <p>It walks the table as {@code SCAN} does, a few hundred keys in a turn, so pages keep their places while keys come
 * and go. A request ends after a fixed number of turns even if its page is not full, and tells where to go on: a search
 * for something rare shows progress, and costs nothing more once nobody is waiting for it. A walk is slowest where
 * jobs are rarest, and just then the deadline index can name them all in one step.
 */
final class JobSearch implements Answer {
    static final int MAX_ROWS = 200;
    static final int KEYS_PER_STEP = 256;
    static final int MAX_STEPS = 512;

    private static final int MAX_SHORT_CUT_KEYS = 1000;

    /** {@code search} is looked for in the key and the owner as they are shown, in either letter case. */
    record Query(Bytes prefix, String search, long cursor, int limit) {}

    private record Job(
            long cursor, String key, String type, @Nullable String owner, long leftMillis) {}

    private final Engine engine;
    private final Database database;
    private final Visitor visitor;
    private final Query query;
    private final String search;
    private final List<Job> found = new ArrayList<>();
    private long cursor;
    private int steps;

    JobSearch(Engine engine, Database database, Visitor visitor, Query query) {
        this.engine = engine;
        this.database = database;
        this.visitor = visitor;
        this.query = query;
        this.search = query.search().toLowerCase(Locale.ROOT);
        this.cursor = query.cursor();
    }

    @Override
    public @Nullable Response step() {
        refuseIf(Obstacle.LOADING);
        refuseIf(Obstacle.STALE);
        cursor = steps == 0 && takeShortCut() ? 0 : database.listing().peek(cursor, KEYS_PER_STEP, this::consider);
        if (found.size() > query.limit()) {
            cutToPage();
        } else if (cursor != 0 && ++steps < MAX_STEPS) {
            return null;
        }
        return Response.json(this::write);
    }

    private void refuseIf(Obstacle obstacle) {
        String error = engine.admission().errorOf(obstacle);
        if (error != null) {
            throw new Refusal(SERVICE_UNAVAILABLE, error.substring(error.indexOf(' ') + 1));
        }
    }

    private boolean takeShortCut() {
        int position = engine.config().get(ExpirySettings.COUNTED_PREFIXES).indexOf(query.prefix());
        return database.listing().peekUnderPrefix(position, MAX_SHORT_CUT_KEYS, entry -> {
            if (Listing.cursorOf(entry.key()) >= query.cursor()) {
                consider(entry);
            }
        });
    }

    private void consider(Entry entry) {
        Bytes key = entry.key();
        if (!key.startsWith(query.prefix()) || !visitor.mayRead(database.index(), key)) {
            return;
        }
        String shownKey = Text.shortened(key);
        String owner = entry.type().equals(ValueType.STRING) ? Text.shortened(entry.string()) : null;
        if (matches(shownKey) || (owner != null && matches(owner))) {
            long deadline = entry.effectiveDeadline();
            long leftMillis = deadline == Database.NEVER
                    ? -1
                    : deadline - engine.keyspace().now();
            found.add(new Job(Listing.cursorOf(key), shownKey, entry.type().name(), owner, leftMillis));
        }
    }

    private boolean matches(String shown) {
        return shown.toLowerCase(Locale.ROOT).contains(search);
    }

    /** A cursor cannot part two keys with one hash, so once in a long while a page has a row too many. */
    private void cutToPage() {
        found.sort(Comparator.comparingLong(Job::cursor));
        long last = found.get(query.limit() - 1).cursor();
        // Halfway to the next key, since a key's exact hash would help someone to craft collisions.
        found.stream()
                .filter(job -> job.cursor() > last)
                .findFirst()
                .ifPresent(next -> cursor = (last + next.cursor() + 1) / 2);
        found.removeIf(job -> job.cursor() > last);
    }

    private void write(JsonGenerator json) throws IOException {
        json.writeNumberField("cursor", cursor);
        json.writeNumberField("progress", cursor == 0 ? 1 : Listing.progressAt(cursor));
        Response.writeObjects("jobs", found, json, job -> {
            json.writeStringField("key", job.key());
            json.writeStringField("type", job.type());
            json.writeStringField("owner", job.owner());
            json.writeNumberField("leftMillis", job.leftMillis());
        });
    }
}
