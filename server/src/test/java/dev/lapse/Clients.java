package dev.lapse;

import java.util.function.Function;
import redis.clients.jedis.Jedis;

/** Connections to an embedded server. Each question gets one of its own. */
final class Clients {
    private Clients() {}

    /** Jedis's own timeout of two seconds is too short for a busy machine. */
    static Jedis connect(Lapse server) {
        return new Jedis(server.uri(), 30_000);
    }

    static <T> T ask(Lapse server, Function<Jedis, T> question) {
        try (Jedis client = connect(server)) {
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
