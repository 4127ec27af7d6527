package dev.lapse.simulation;

import dev.lapse.testing.Resp;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A command, and its model. The model changes the session and returns the reply that is right. It is shown the real
 * one, for the commands that may choose.
 */
record Order(Promise promise, String line, BiFunction<Session, Object, Object> model) {
    private static final Pattern ADDS = Pattern.compile("(^|\\(')(SET|APPEND|COPY|HSET|HPEXPIRE|RPUSH|SADD|ZADD)[ ']");

    static Order of(Promise promise, String line, Function<Session, Object> model) {
        return new Order(promise, line, (session, reply) -> model.apply(session));
    }

    static Order answered(String line, Object reply) {
        return of(Promise.WRITES, line, session -> reply);
    }

    /** For a command that leaves the data alone, and may be refused. */
    static Order unchecked(String line) {
        return new Order(Promise.WRITES, line, (session, reply) -> reply);
    }

    static Order select(int database) {
        return of(Promise.READS, "SELECT " + database, session -> {
            session.selected = database;
            return "OK";
        });
    }

    static List<Order> transaction(List<Order> queued) {
        List<Order> orders = new ArrayList<>(List.of(answered("MULTI", "OK")));
        queued.forEach(order -> orders.add(answered(order.line, "QUEUED")));
        orders.add(new Order(Promise.WRITES, "EXEC", (session, reply) -> {
            Promise.WRITES.require(reply instanceof List, () -> "EXEC gave " + reply);
            List<Object> expected = new ArrayList<>();
            for (Order order : queued) {
                expected.add(order.model.apply(session, ((List<?>) reply).get(expected.size())));
            }
            return expected;
        }));
        return orders;
    }

    /** One script that runs these. Its text has no space, since lines are split at those. */
    static Order script(List<Order> calls) {
        String text = calls.stream()
                .map(call -> "redis.call('" + call.line.replace(" ", "','") + "')")
                .collect(Collectors.joining(",", "return{", "}"));
        return new Order(Promise.WRITES, "EVAL " + text + " 0", (session, reply) -> {
            Promise.WRITES.require(reply instanceof List, () -> "EVAL gave " + reply);
            List<Object> expected = new ArrayList<>();
            for (Order call : calls) {
                expected.add(call.model.apply(session, ((List<?>) reply).get(expected.size())));
            }
            return expected;
        });
    }

    /** What a full server makes of a command, script or transaction. */
    static List<Order> whenFull(List<Order> unit) {
        if (unit.stream().noneMatch(order -> ADDS.matcher(order.line).find())) {
            return unit;
        }
        List<Order> refused = new ArrayList<>();
        unit.subList(0, unit.size() - 1).forEach(order -> refused.add(unchecked(order.line)));
        refused.add(new Order(
                Promise.WHOLE,
                unit.get(unit.size() - 1).line,
                (session, reply) ->
                        reply instanceof Resp.Failure && reply.toString().matches("(?s).*(OOM|EXECABORT) .*")
                                ? reply
                                : "a refusal"));
        return refused;
    }

    void check(Session session, Object reply) {
        promise.requireEqual(model.apply(session, reply), reply, line);
    }

    @Override
    public String toString() {
        return line.length() > 60 ? line.substring(0, 60) + "..." : line;
    }
}
