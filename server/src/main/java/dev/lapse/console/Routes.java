package dev.lapse.console;

import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;

import dev.lapse.acl.Users;
import dev.lapse.bytes.Bytes;
import dev.lapse.config.ExpirySettings;
import dev.lapse.engine.Engine;
import dev.lapse.keyspace.Database;
import dev.lapse.replication.Replication;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What each path answers, and to whom. */
record Routes(Engine engine, Doorkeeper doorkeeper, Observer observer, History history) {
    private static final long MAX_CURSOR = 0xffff_ffffL;

    /** The history begins now. */
    static Routes of(Engine engine, Users users, Replication replication) {
        Observer observer = new Observer(engine, replication);
        return new Routes(engine, new Doorkeeper(engine, users), observer, new History(engine, observer));
    }

    /** Does nothing until the answer's first step, so a network handler may call it. */
    Answer answerTo(Visit visit) {
        return new Answer() {
            private @Nullable Answer routed;

            @Override
            public @Nullable Response step() {
                try {
                    if (routed == null) {
                        routed = route(visit);
                    }
                    return routed.step();
                } catch (Refusal refusal) {
                    return refusal.response();
                }
            }
        };
    }

    private Answer route(Visit visit) {
        doorkeeper.screen(visit);
        return switch (visit.path()) {
            case "/healthz" -> () -> Response.text(OK, "ok");
            case "/readyz" -> this::readiness;
            case "/metrics" -> () -> Metrics.of(observer.figuresFor(reader(visit)));
            case "/api/state" -> () -> state(visit);
            case "/api/jobs" -> jobs(visit);
            default -> () -> file(visit);
        };
    }

    private Response readiness() {
        Readiness readiness = observer.readiness();
        return Response.text(readiness == Readiness.READY ? OK : SERVICE_UNAVAILABLE, readiness.toString());
    }

    private Response file(Visit visit) {
        doorkeeper.identify(visit).requireFigures();
        return Assets.at(visit.path());
    }

    private Response state(Visit visit) {
        Visitor visitor = reader(visit);
        int database = database(visit).index();
        Bytes prefix = visitor.mayCountPrefixes(database) ? prefix(visit).orElse(null) : null;
        long afterMillis = visit.number("after", -1, Long.MAX_VALUE);
        return Response.json(new StateJson(observer.figuresFor(visitor), history.after(afterMillis), database, prefix));
    }

    private Answer jobs(Visit visit) {
        Visitor visitor = reader(visit);
        Database database = database(visit);
        visitor.requireListing(database.index());
        Bytes prefix =
                prefix(visit).orElseThrow(() -> new Refusal(NOT_FOUND, "The prefix is not in counted-prefixes."));
        JobSearch.Query query = new JobSearch.Query(
                prefix, visit.parameter("search").orElse(""), visit.number("cursor", 0, MAX_CURSOR), (int)
                        visit.number("limit", 1, JobSearch.MAX_ROWS));
        return new JobSearch(engine, database, visitor, query);
    }

    private Visitor reader(Visit visit) {
        Doorkeeper.requireOwnPage(visit);
        Visitor visitor = doorkeeper.identify(visit);
        visitor.requireFigures();
        return visitor;
    }

    private Database database(Visit visit) {
        return engine.keyspace()
                .database((int) visit.number("db", 0, engine.keyspace().databaseCount() - 1));
    }

    /** The page names a prefix as it was shown, which tells any two apart. */
    private Optional<Bytes> prefix(Visit visit) {
        return visit.parameter("prefix")
                .flatMap(shown -> engine.config().get(ExpirySettings.COUNTED_PREFIXES).stream()
                        .filter(prefix -> Text.of(prefix).equals(shown))
                        .findFirst());
    }
}
