package dev.lapse;

import java.util.function.Function;
import redis.clients.jedis.Jedis;

/** One question to an embedded server, on a connection of its own. */
final class Clients {
    private Clients() {}

    static <T> T ask(Lapse server, Function<Jedis, T> question) {
        try (Jedis client = new Jedis(server.uri())) {
            return question.apply(client);
        }
    }

    static String get(Lapse server, String key) {
        return ask(server, client -> client.get(key));
    }

    static String info(Lapse server) {
        return ask(server, Jedis::info);
    }

    static long size(Lapse server) {
        return ask(server, Jedis::dbSize);
    }
}
