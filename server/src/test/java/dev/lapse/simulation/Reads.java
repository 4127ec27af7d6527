package dev.lapse.simulation;

import static dev.lapse.simulation.Promise.COUNTS;
import static dev.lapse.simulation.Promise.READS;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.lapse.simulation.Item.Part;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The questions that open every turn, with their models. */
final class Reads {
    private Reads() {}

    /** The counts come first, since on a primary a read removes the ghost that it meets. */
    static List<Order> draw(Dice dice) {
        List<Order> orders = new ArrayList<>(List.of(
                Order.select(dice.nextInt(Data.DATABASES)),
                Order.of(COUNTS, "DBSIZE", session -> (long) liveKeys(session).size()),
                Order.of(
                        COUNTS,
                        "KEYCOUNT " + Data.PREFIX,
                        session -> liveKeys(session).stream()
                                .filter(key -> key.startsWith(Data.PREFIX))
                                .count()),
                listing(dice)));
        for (int i = dice.nextInt(3); i > 0; i--) {
            orders.add(lookUp(dice));
        }
        return orders;
    }

    static Order lookUp(Dice dice) {
        String key = dice.among(Data.KEYS);
        if (dice.oneIn(4)) {
            return Order.of(READS, "PEXPIRETIME " + key, session -> deadlineOf(session.find(key)));
        }
        if (Data.HASHES.contains(key)) {
            return dice.nextBoolean()
                    ? Order.of(COUNTS, "HLEN " + key, session ->
                            (long) session.find(key).parts().size())
                    : Order.of(
                            READS,
                            "HGETALL " + key,
                            session -> session.find(key).parts().stream().collect(toMap(Part::name, Part::value)));
        }
        return switch (key) {
            case Data.LIST ->
                Order.of(
                        READS,
                        "LRANGE " + key + " 0 -1",
                        session -> session.find(key).parts().stream()
                                .map(Part::value)
                                .toList());
            case Data.SET ->
                Order.of(
                        READS,
                        "SMEMBERS " + key,
                        session -> session.find(key).parts().stream()
                                .map(Part::name)
                                .collect(toSet()));
            case Data.SORTED_SET ->
                Order.of(READS, "ZCARD " + key, session ->
                        (long) session.find(key).parts().size());
            default ->
                Order.of(READS, "GET " + key, session -> session.find(key).valueOf(""));
        };
    }

    private static Order listing(Dice dice) {
        return switch (dice.nextInt(4)) {
            case 0 -> new Order(READS, "KEYS *", Reads::liveKeysInAnyOrder);
            case 1 ->
                new Order(
                        READS,
                        "SCAN 0 COUNT 100",
                        (session, reply) -> List.of("0", liveKeysInAnyOrder(session, ((List<?>) reply).get(1))));
            case 2 -> new Order(READS, "RANDOMKEY", (session, reply) -> anyOf(liveKeys(session), reply));
            default ->
                new Order(COUNTS, "INFO keyspace", (session, reply) -> {
                    String name = "db" + session.selected + ":";
                    String line = name + "keys=" + liveKeys(session).size() + ",";
                    boolean right = liveKeys(session).isEmpty()
                            ? !((String) reply).contains(name)
                            : ((String) reply).contains(line);
                    return right ? reply : line;
                });
        };
    }

    /** The reply if it is among the choices, or else one that is. Null if there are none. */
    static String anyOf(Set<String> choices, Object reply) {
        return reply instanceof String chosen && choices.contains(chosen)
                ? chosen
                : choices.stream().findFirst().orElse(null);
    }

    private static Object liveKeysInAnyOrder(Session session, Object reply) {
        List<String> keys = List.copyOf(liveKeys(session));
        return keys.equals(
                        ((List<?>) reply).stream().map(String::valueOf).sorted().toList())
                ? reply
                : keys;
    }

    private static Set<String> liveKeys(Session session) {
        return session.database().liveKeys(session.now);
    }

    private static long deadlineOf(Item item) {
        return !item.exists() ? -2 : item.deadline() == Item.NEVER ? -1 : item.deadline();
    }
}
