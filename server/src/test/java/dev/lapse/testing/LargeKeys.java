package dev.lapse.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** One key of each type that lies in many chunks, and random commands on them. No word has a space or a quote. */
public final class LargeKeys {
    private static final List<String> KEYS = List.of("string", "list", "set", "zset", "hash", "stream", "small");

    private final SplittableRandom random;
    private final int elements;

    public LargeKeys(long seed, int elements) {
        this.random = new SplittableRandom(seed);
        this.elements = elements;
    }

    public void fill(TestClient client) {
        List<String> lines = new ArrayList<>(List.of("XGROUP CREATE stream g 0 MKSTREAM"));
        for (int n = 0; n < elements; n++) {
            lines.addAll(List.of(
                    "APPEND string " + text(),
                    "RPUSH list " + text(),
                    "SADD set " + member(n),
                    "ZADD zset " + random.nextInt(elements) + " " + member(n),
                    "HSET hash " + n + " " + text(),
                    "XADD stream " + (n + 1) + " job " + text()));
        }
        lines.add("XREADGROUP GROUP g w COUNT " + elements / 2 + " STREAMS stream >");
        lines.add("SET small v EX 1000");
        lines.forEach(client::send);
        assertThat(client.replies()).noneMatch(Resp.Failure.class::isInstance);
    }

    /** A command of the kind that a full server runs. It may fail, as on a key that has become another type. */
    public String removal() {
        int n = random.nextInt(elements);
        int few = 1 + random.nextInt(elements / 20);
        return switch (random.nextInt(random.nextInt(12) == 0 ? 22 : 16)) {
            case 0 -> (random.nextBoolean() ? "L" : "R") + "POP list " + few;
            case 1 -> "LTRIM list " + few + " -2";
            case 2 -> "LREM list 0 " + "x".repeat(1 + random.nextInt(5));
            case 3 -> "SPOP set " + few;
            case 4 -> "SREM set " + member(n);
            case 5 -> "ZPOPMIN zset " + few;
            case 6 -> "ZREM zset " + member(n);
            case 7 -> "ZREMRANGEBYRANK zset " + n + " " + (n + few);
            case 8 -> "HDEL hash " + n + " " + (n + 1);
            case 9 -> "HPERSIST hash FIELDS 1 " + n;
            case 10 ->
                (random.nextBoolean() ? "XDELEX stream " : "XACKDEL stream g ") + references() + " IDS 1 " + (n + 1);
            case 11 ->
                "XTRIM stream " + references()
                        + (random.nextBoolean() ? " MINID " + few : " MAXLEN " + (elements - few));
            case 12 ->
                (random.nextBoolean() ? "XACK stream g " : "XNACK stream g SILENT IDS 2 ") + (n + 1) + " " + (n + 2);
            case 13 ->
                "XREADGROUP GROUP g w" + n % 3 + " COUNT " + few + (n % 2 == 0 ? "" : " CLAIM 0") + " STREAMS stream >";
            case 14 -> "XAUTOCLAIM stream g w" + n % 3 + " 0 " + n + " COUNT " + few + " JUSTID";
            case 15 -> "EXPIRE " + key() + " " + (1000 + n);
            case 16 -> "DEL " + key();
            case 17 -> "RENAME " + key() + " other" + n % 2;
            case 18 -> "MOVE " + key() + " 1";
            case 19 -> "XGROUP DELCONSUMER stream g w" + n % 3;
            case 20 -> "SWAPDB 0 1";
            default -> random.nextInt(4) == 0 ? "FLUSHDB" : "GETDEL string";
        };
    }

    public String addition() {
        int n = random.nextInt(2 * elements);
        return switch (random.nextInt(13)) {
            case 0 -> "SETRANGE string " + 50 * n + " " + text();
            case 1 -> "APPEND string " + text();
            case 2 -> (random.nextBoolean() ? "L" : "R") + "PUSH list " + text() + " " + text();
            case 3 -> "LSET list " + n / 4 + " " + text();
            case 4 -> "LINSERT list BEFORE " + "x".repeat(1 + random.nextInt(5)) + " " + text();
            case 5 -> "SADD set " + member(n);
            case 6 -> "ZADD zset " + random.nextInt(elements) + " " + member(n);
            case 7 -> "HSET hash " + n + " " + text();
            case 8 -> "HEXPIRE hash " + (1000 + n) + " FIELDS 1 " + n / 2;
            case 9 ->
                n % 20 == 0
                        ? "XCFGSET stream IDMP-MAXSIZE " + (1 + n % 7)
                        : "XADD stream " + (n % 2 == 0 ? "" : "IDMP p" + n % 3 + " " + member(n % 40) + " ") + "* job "
                                + text();
            case 10 -> "COPY " + key() + " other" + n % 2 + " REPLACE";
            case 11 -> "SUNIONSTORE other0 set";
            default -> "SET small" + n % 50 + " " + text();
        };
    }

    public String any() {
        return random.nextBoolean() ? addition() : removal();
    }

    /** The command as a line of a script that goes on if it fails. */
    public static String inLua(String command) {
        return "redis.pcall('" + command.replace(" ", "','") + "') ";
    }

    private String references() {
        return List.of("KEEPREF", "DELREF", "ACKED").get(random.nextInt(3));
    }

    private String key() {
        return KEYS.get(random.nextInt(KEYS.size()));
    }

    private static String member(int n) {
        return n + "-" + "m".repeat(n % 101 == 0 ? 1500 : n % 150);
    }

    private String text() {
        return "x".repeat(1 + random.nextInt(random.nextInt(100) == 0 ? 9000 : 200));
    }
}
