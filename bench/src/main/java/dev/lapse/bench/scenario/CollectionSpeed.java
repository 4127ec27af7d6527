package dev.lapse.bench.scenario;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Loader;
import dev.lapse.bench.rig.Rates;
import dev.lapse.bench.rig.RedisBenchmark;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import dev.lapse.bench.rig.Template;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Protocol;

/** The commands of redis-benchmark's own hash, list, set and sorted-set tests, each on one key. */
record CollectionSpeed(Action action, List<String> command, List<String> filler, Protocol.Command size)
        implements Scenario {
    private static final String KEY = "collection";
    private static final String VALUE = "xxx";
    private static final String MEMBER = "element:" + Template.NUMBER;
    private static final List<String> RPUSH = List.of("RPUSH", KEY, VALUE);
    private static final List<String> SADD = List.of("SADD", KEY, MEMBER);
    private static final List<String> ZADD = List.of("ZADD", KEY, Template.NUMBER, MEMBER);
    private static final int MEMBERS = 100_000;
    /** More than the clients can have in flight, so that no pop finds the collection empty. */
    private static final int SPARE = 2_000;

    enum Action {
        PUSH,
        ADD,
        POP,
        READ
    }

    static Map<String, Scenario> all() {
        Map<String, Scenario> rows = new LinkedHashMap<>();
        rows.put("hset", write(Action.ADD, List.of("HSET", KEY, MEMBER, VALUE), Protocol.Command.HLEN));
        rows.put("lpush", write(Action.PUSH, List.of("LPUSH", KEY, VALUE), Protocol.Command.LLEN));
        rows.put("rpush", write(Action.PUSH, RPUSH, Protocol.Command.LLEN));
        rows.put("lpop", pop("LPOP", RPUSH, Protocol.Command.LLEN));
        rows.put("rpop", pop("RPOP", RPUSH, Protocol.Command.LLEN));
        rows.put("lrange-100", range(100));
        rows.put("lrange-600", range(600));
        rows.put("sadd", write(Action.ADD, SADD, Protocol.Command.SCARD));
        rows.put("spop", pop("SPOP", SADD, Protocol.Command.SCARD));
        rows.put("zadd", write(Action.ADD, ZADD, Protocol.Command.ZCARD));
        rows.put("zpopmin", pop("ZPOPMIN", ZADD, Protocol.Command.ZCARD));
        return rows;
    }

    private static Scenario write(Action action, List<String> command, Protocol.Command size) {
        return new CollectionSpeed(action, command, command, size);
    }

    private static Scenario pop(String name, List<String> filler, Protocol.Command size) {
        return new CollectionSpeed(Action.POP, List.of(name, KEY), filler, size);
    }

    private static Scenario range(int length) {
        List<String> command = List.of("LRANGE", KEY, "0", String.valueOf(length - 1));
        return new CollectionSpeed(Action.READ, command, RPUSH, Protocol.Command.LLEN);
    }

    @Override
    public Round prepare(Rig rig) throws IOException {
        int replyLength = action == Action.READ ? Integer.parseInt(command.get(3)) + 1 : 1;
        String title = command.get(0) + (action == Action.READ ? " of " + replyLength : "") + ", pipeline 32";
        Metric metric = new Metric(title, Unit.PER_CPU_SECOND, Target.ratio(1.5));
        int requests = rig.scaled(action == Action.READ ? 10 * Locks.MILLION / replyLength : Locks.MILLION);
        RedisBenchmark load = new RedisBenchmark(command, requests, Locks.PIPELINE, rig.scaled(MEMBERS));
        Server server = rig.start();
        return () -> {
            server.empty();
            Loader.load(server, action == Action.POP ? requests + SPARE : action == Action.READ ? SPARE : 0, filler);
            Rates rates = load.run(server);
            long left = (Long) server.client().sendCommand(size, KEY);
            check(isPlausible(left, load), "the collection was left with " + left + " elements");
            return List.of(metric.is(rates.perCpuSecond()));
        };
    }

    private boolean isPlausible(long left, RedisBenchmark load) {
        return switch (action) {
            case PUSH -> left >= load.requests();
            case ADD -> left > load.range() / 2 && left <= load.range();
            case POP -> left > 0 && left <= SPARE;
            case READ -> left == SPARE;
        };
    }
}
