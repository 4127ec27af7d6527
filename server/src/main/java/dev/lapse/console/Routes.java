package dev.lapse.console;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;

import dev.lapse.acl.Users;
import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.cluster.Cluster;
import dev.lapse.config.ExpirySettings;
import dev.lapse.engine.Engine;
import dev.lapse.keyspace.Database;
import dev.lapse.quorum.Quorum;
import dev.lapse.replication.ReplicationStatus;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What each path answers, and to whom. */
record Routes(Engine engine, @Nullable Quorum quorum, Doorkeeper doorkeeper, Observer observer, ChartSamples charts) {
    private static final Set<String> HEALTH_CHECKS = Set.of("/healthz", "/readyz");
    private static final Set<String> ROLES = Set.of("primary", "replica");

    /** The charts begin now. */
    static Routes of(
            Engine engine,
            Users users,
            Supplier<ReplicationStatus> replication,
            @Nullable Quorum quorum,
            @Nullable Cluster cluster) {
        Observer observer = new Observer(engine, replication, quorum, cluster);
        return new Routes(
                engine,
                quorum,
                new Doorkeeper(engine.config(), engine.commands(), users),
                observer,
                new ChartSamples(engine, observer, quorum));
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
                    // A browser's prompt for a request in the background would last only until the page's next try.
                    return visit.path().startsWith("/api/")
                            ? refusal.response()
                            : refusal.response().prompting();
                }
            }

            @Override
            public boolean isWaiting() {
                return routed != null && routed.isWaiting();
            }
        };
    }

    private Answer route(Visit visit) {
        doorkeeper.screen(visit);
        // A probe comes under whatever name the platform has given this server, and learns one word.
        if (!HEALTH_CHECKS.contains(visit.path())) {
            doorkeeper.requireOwnName(visit);
        }
        return switch (visit.path()) {
            case "/healthz" -> () -> Response.text(OK, "ok");
            case "/readyz" -> () -> readiness(visit);
            case "/metrics" -> figures(visit, Metrics::of);
            case "/api/state" -> figures(visit, figures -> state(visit, figures));
            case "/api/jobs" -> ofData(visit, () -> jobs(visit), Routes::noJobs);
            default -> () -> file(visit);
        };
    }

    private Answer figures(Visit visit, Function<Figures, Response> page) {
        return ofData(
                visit,
                () -> () -> page.apply(observer.figuresFor(reader(visit), null)),
                trouble -> page.apply(observer.figuresFor(reader(visit), trouble)));
    }

    private Answer ofData(Visit visit, Supplier<Answer> reading, Function<String, Response> withoutData) {
        if (quorum == null) {
            return reading.get();
        }
        // A stranger is not to cost the quorum a round, or learn of its trouble.
        var unused = reader(visit);
        return new MemberAnswer(quorum, engine.host().workers(), reading, withoutData);
    }

    private static Response noJobs(String trouble) {
        return Response.text(SERVICE_UNAVAILABLE, "Cannot tell which jobs are running: " + trouble + ".");
    }

    private Response readiness(Visit visit) {
        String role = observer.isPrimary() ? "primary" : "replica";
        String wanted = visit.parameter("role").orElse(role);
        if (!ROLES.contains(wanted)) {
            throw new Refusal(BAD_REQUEST, "role must be primary or replica.");
        }
        Readiness readiness = observer.readiness();
        if (readiness == Readiness.READY && !wanted.equals(role)) {
            return Response.text(SERVICE_UNAVAILABLE, role);
        }
        return Response.text(readiness == Readiness.READY ? OK : SERVICE_UNAVAILABLE, readiness.toString());
    }

    private Response file(Visit visit) {
        doorkeeper.identify(visit).requireFigures();
        return Assets.at(visit.path());
    }

    /** An address can outlive its database or prefix. The page is then told what it got in their place. */
    private Response state(Visit visit, Figures figures) {
        Visitor visitor = reader(visit);
        int databaseCount = engine.keyspace().databaseCount();
        long wanted =
                visit.parameter("db").map(Bytes::of).map(Numbers::parseLong).orElse(0L);
        int database = wanted >= 0 && wanted < databaseCount ? (int) wanted : 0;
        Bytes prefix = visitor.mayCountPrefixes(database) ? prefix(visit).orElse(null) : null;
        long after = visit.number("after", -1, Long.MAX_VALUE);
        List<ChartSamples.Sample> samples = figures.trouble() == null ? charts.after(after) : List.of();
        return Response.json(new StateJson(figures, samples, databaseCount, database, prefix));
    }

    private Answer jobs(Visit visit) {
        Visitor visitor = reader(visit);
        Database database = database(visit);
        visitor.requireListing(database.index());
        Bytes prefix = prefix(visit).orElse(null);
        if (prefix == null && visit.parameter("prefix").isPresent()) {
            throw new Refusal(NOT_FOUND, "The prefix is not in counted-prefixes.");
        }
        JobSearch.Query query = new JobSearch.Query(
                prefix,
                new SearchText(visit.parameter("search").orElse("")),
                TimeUnit.SECONDS.toMillis(visit.number("within", 0, Integer.MAX_VALUE)),
                (int) visit.number("offset", 0, JobSearch.MAX_OFFSET),
                (int) visit.number("limit", 1, JobSearch.MAX_ROWS));
        return new JobSearch(engine.config(), engine.keyspace(), engine.obstacles(), database, visitor, query);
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
