package dev.lapse.simulation;

import static dev.lapse.simulation.Item.NEVER;
import static java.util.stream.Collectors.toSet;

import dev.lapse.simulation.Item.Part;
import dev.lapse.testing.Resp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Draws the commands that change data, each with its model. */
final class Writes {
    private final Dice dice;

    /** An interpreter takes long to start, so only some runs have scripts. */
    private final boolean withScripts;

    private int values;

    Writes(Dice dice) {
        this.dice = dice;
        this.withScripts = dice.oneIn(4);
    }

    /** One command, script or transaction. */
    List<Order> draw() {
        if (dice.oneIn(30)) {
            return List.of(onDatabases());
        }
        if (withScripts && dice.oneIn(3)) {
            // A MOVE to its own database fails, and would end the script.
            return List.of(Order.script(Stream.generate(this::write)
                    .filter(order -> !order.line().startsWith("MOVE"))
                    .limit(dice.nextInt(1, 4))
                    .toList()));
        }
        if (dice.oneIn(10)) {
            return Order.transaction(perishableField(dice.among(Data.HASHES), "f" + dice.nextInt(3)));
        }
        if (dice.oneIn(4)) {
            return Order.transaction(
                    Stream.generate(this::queued).limit(dice.nextInt(2, 7)).toList());
        }
        return List.of(write());
    }

    private Order queued() {
        return switch (dice.nextInt(8)) {
            case 0 -> Order.select(dice.nextInt(Data.DATABASES));
            case 1 -> Reads.lookUp(dice);
            default -> write();
        };
    }

    private Order write() {
        return switch (dice.nextInt(9)) {
            case 0, 1, 2 -> onString(dice.among(Data.STRINGS), value(), lifeMillis());
            case 3, 4 -> onKey(dice.among(Data.KEYS), lifeMillis());
            case 5, 6 -> onHash(dice.among(Data.HASHES), "f" + dice.nextInt(2));
            case 7 -> onCollection("m" + dice.nextInt(4) + "m".repeat(dice.oneIn(4) ? 5000 : 0));
            default -> onTwoKeys(dice.among(Data.STRINGS));
        };
    }

    private Order onString(String key, String value, int millis) {
        String set = "SET " + key + " " + value;
        return switch (dice.nextInt(7)) {
            case 0 ->
                order(
                        set + " GET",
                        session -> session.change(key, old -> Item.string(value, NEVER))
                                .valueOf(""));
            case 1 ->
                order(
                        set + " KEEPTTL GET",
                        session -> session.change(key, old -> Item.string(value, old.deadline()))
                                .valueOf(""));
            case 2 ->
                order(set + " NX PX " + millis, session -> {
                    Item lock = Item.string(value, session.now + millis);
                    return session.change(key, old -> old.exists() ? old : lock).exists() ? null : "OK";
                });
            case 3 ->
                order("APPEND " + key + " " + value, session -> {
                    String longer = Objects.toString(session.find(key).valueOf(""), "") + value;
                    session.change(key, old -> Item.string(longer, old.deadline()));
                    return (long) longer.length();
                });
            case 4 ->
                order(
                        "GETEX " + key + " PX " + millis,
                        session -> session.change(key, old -> old.until(session.now + millis))
                                .valueOf(""));
            default ->
                order(set + " PX " + millis, session -> {
                    session.change(key, old -> Item.string(value, session.now + millis));
                    return "OK";
                });
        };
    }

    private Order onKey(String key, int millis) {
        return switch (dice.nextInt(7)) {
            case 0 ->
                order(
                        "DEL " + key,
                        session -> count(session.change(key, old -> Item.ABSENT).exists()));
            case 1 ->
                order(
                        "PEXPIREAT " + key + " 1",
                        session -> count(session.change(key, old -> Item.ABSENT).exists()));
            case 2 ->
                order(
                        "PERSIST " + key,
                        session -> count(
                                session.change(key, old -> old.until(NEVER)).deadline() != NEVER));
            default ->
                order(
                        "PEXPIRE " + key + " " + millis,
                        session -> count(session.change(key, old -> old.until(session.now + millis))
                                .exists()));
        };
    }

    private Order onTwoKeys(String key) {
        if (dice.nextBoolean()) {
            String target = dice.among(
                    Data.STRINGS.stream().filter(other -> !other.equals(key)).toList());
            return order("COPY " + key + " " + target + " REPLACE", session -> {
                Item source = session.find(key);
                session.change(target, old -> source.exists() ? source : old);
                return count(source.exists());
            });
        }
        String moved = dice.among(Data.KEYS);
        int database = dice.nextInt(Data.DATABASES);
        return order("MOVE " + moved + " " + database, session -> move(session, moved, database));
    }

    private static Object move(Session session, String key, int database) {
        if (database == session.selected) {
            return new Resp.Failure("ERR source and destination objects are the same");
        }
        Data.Database target = session.data.databases().get(database);
        boolean moves =
                session.find(key).exists() && !target.find(key, session.now).exists();
        if (moves) {
            target.put(key, session.change(key, old -> Item.ABSENT));
        }
        return count(moves);
    }

    private Order onHash(String key, String field) {
        return switch (dice.nextInt(8)) {
            case 0 ->
                order(
                        "HDEL " + key + " " + field,
                        session -> count(
                                session.change(key, old -> old.without(field)).part(field) != null));
            case 1 ->
                order("HPERSIST " + key + " FIELDS 1 " + field, session -> {
                    Part old = setDeadline(session, key, field, NEVER);
                    return List.of(old == null ? -2L : old.deadline() == NEVER ? -1L : 1L);
                });
            case 2, 3, 4 -> expireField(key, field);
            default -> setField(key, field);
        };
    }

    private List<Order> perishableField(String key, String field) {
        return List.of(setField(key, field), expireField(key, field));
    }

    private Order setField(String key, String field) {
        String value = value();
        return adding("HSET " + key + " " + field + " " + value, key, new Part(field, value));
    }

    private Order expireField(String key, String field) {
        int millis = lifeMillis();
        return order(
                "HPEXPIRE " + key + " " + millis + " FIELDS 1 " + field,
                session -> List.of(setDeadline(session, key, field, session.now + millis) == null ? -2L : 1L));
    }

    /** Returns the field as it was. */
    private static Part setDeadline(Session session, String key, String field, long deadline) {
        Part old = session.find(key).part(field);
        session.change(key, hash -> old == null ? hash : hash.with(new Part(field, old.value(), deadline)));
        return old;
    }

    private Order onCollection(String member) {
        String value = value();
        double score = dice.nextInt(100);
        return switch (dice.nextInt(7)) {
            case 0, 1 ->
                order("RPUSH " + Data.LIST + " " + value, session -> {
                    List<Part> longer = new ArrayList<>(session.find(Data.LIST).parts());
                    longer.add(new Part("", value));
                    session.change(Data.LIST, old -> old.holding(longer));
                    return (long) longer.size();
                });
            case 2 ->
                order(
                        "LPOP " + Data.LIST,
                        session ->
                                session
                                        .change(
                                                Data.LIST,
                                                old -> old.holding(old.parts().stream()
                                                        .skip(1)
                                                        .toList()))
                                        .parts()
                                        .stream()
                                        .map(Part::value)
                                        .findFirst()
                                        .orElse(null));
            case 3, 4 -> adding("SADD " + Data.SET + " " + member, Data.SET, new Part(member, ""));
            case 5 ->
                new Order(Promise.WRITES, "SPOP " + Data.SET, (session, reply) -> {
                    String popped = Reads.anyOf(
                            session.find(Data.SET).parts().stream()
                                    .map(Part::name)
                                    .collect(toSet()),
                            reply);
                    session.change(Data.SET, old -> old.without(popped));
                    return popped;
                });
            default ->
                adding(
                        "ZADD " + Data.SORTED_SET + " " + score + " " + member,
                        Data.SORTED_SET,
                        new Part(member, String.valueOf(score)));
        };
    }

    private Order onDatabases() {
        int other = dice.nextInt(Data.DATABASES);
        return switch (dice.nextInt(5)) {
            case 0 ->
                acknowledged("FLUSHALL", session -> session.data.databases().replaceAll(old -> new Data.Database()));
            case 1, 2 ->
                acknowledged("FLUSHDB", session -> session.data.databases().set(session.selected, new Data.Database()));
            default ->
                acknowledged("SWAPDB 0 " + other, session -> Collections.swap(session.data.databases(), 0, other));
        };
    }

    /** No two are alike. Some are too long to be packed, and a few to be saved in one step. */
    private String value() {
        return "v" + ++values + "x".repeat(dice.oneIn(60) ? 70_000 : dice.oneIn(10) ? dice.nextInt(9000) : 0);
    }

    private int lifeMillis() {
        return dice.upTo(20_000);
    }

    private static Order adding(String line, String key, Part part) {
        return order(
                line,
                session -> count(session.change(key, old -> old.with(part)).part(part.name()) == null));
    }

    private static Order acknowledged(String line, Consumer<Session> model) {
        return order(line, session -> {
            model.accept(session);
            return "OK";
        });
    }

    private static Order order(String line, Function<Session, Object> model) {
        return Order.of(Promise.WRITES, line, model);
    }

    private static long count(boolean happened) {
        return happened ? 1 : 0;
    }
}
