package dev.lapse.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * A command, and its model. The model changes the session and returns the reply that is right. It is shown the real
 * one, for the commands that may choose.
 */
record Order(Promise promise, String line, BiFunction<Session, Object, Object> model) {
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

    void check(Session session, Object reply) {
        promise.requireEqual(model.apply(session, reply), reply, line);
    }

    @Override
    public String toString() {
        return line.length() > 60 ? line.substring(0, 60) + "..." : line;
    }
}
