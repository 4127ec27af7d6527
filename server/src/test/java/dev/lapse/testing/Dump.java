package dev.lapse.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** All that a client can read of two databases, in an order that does not depend on how it is stored. */
public final class Dump {
    private Dump() {}

    /** It leaves database 0 selected. */
    public static Map<String, Object> of(TestClient client) {
        Map<String, Object> keys = new TreeMap<>();
        for (int database : new int[] {1, 0}) {
            client.run("SELECT " + database);
            for (Object key : (List<?>) client.call("KEYS *")) {
                // A failure that printed the values would run to megabytes.
                keys.put(
                        database + "/" + key,
                        List.of(valueOf(client, key).toString().hashCode(), client.call("PEXPIRETIME " + key)));
            }
        }
        return keys;
    }

    private static Object valueOf(TestClient client, Object key) {
        return switch ((String) client.call("TYPE " + key)) {
            case "string" -> client.call("GET " + key);
            case "list" -> client.call("LRANGE " + key + " 0 -1");
            case "set" -> new TreeSet<>((List<?>) client.call("SMEMBERS " + key));
            case "zset" -> client.call("ZRANGE " + key + " 0 -1 WITHSCORES");
            case "hash" -> hashOf(client, key);
            default -> streamOf(client, key);
        };
    }

    private static Object hashOf(TestClient client, Object key) {
        List<Object> names = new ArrayList<>(new TreeSet<>((List<?>) client.call("HKEYS " + key)));
        return List.of(
                names,
                client.callWords(
                        Stream.concat(Stream.of("HMGET", key), names.stream()).toArray()),
                client.callWords(Stream.concat(Stream.of("HPEXPIRETIME", key, "FIELDS", names.size()), names.stream())
                        .toArray()));
    }

    private static Object streamOf(TestClient client, Object key) {
        List<Object> parts = new ArrayList<>(List.of(client.call("XRANGE " + key + " - +")));
        List<?> info = (List<?>) client.call("XINFO STREAM " + key);
        for (String name : List.of("idmp-maxsize", "iids-tracked", "iids-added", "iids-duplicates")) {
            parts.add(info.contains(name) ? info.get(info.indexOf(name) + 1) : "");
        }
        for (Object group : (List<?>) client.call("XINFO GROUPS " + key)) {
            parts.add(group);
            for (Object pending :
                    (List<?>) client.call("XPENDING " + key + " " + ((List<?>) group).get(1) + " - + 1000000")) {
                List<?> facts = (List<?>) pending;
                parts.add(List.of(facts.get(0), facts.get(1), facts.get(3)));
            }
        }
        return parts;
    }
}
