package dev.lapse.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.lapse.bytes.Buffer;
import dev.lapse.testing.Fuzzed;
import dev.lapse.testing.Resp;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.World;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;

/**
 * A payload is refused, or gives a key that every command can work on and that can be dumped and restored again. An
 * input is the version and then the contents: the checksum is added here.
 */
class RestoreFuzzTest extends Fuzzed {
    private static final Map<String, String> COMMANDS = Map.of(
            "none", "EXISTS k",
            "string",
                    "GET k;BITCOUNT k;PFCOUNT k;PFMERGE other k;PFADD k a b c;PFCOUNT k;INCR k;INCRBYFLOAT k 1;APPEND k x",
            "list",
                    "LRANGE k 0 -1;LINDEX k -2;LINSERT k BEFORE 1 x;LSET k 0 y;LREM k 0 1;SORT k ALPHA;RPOP k 2;LTRIM k 1 -1",
            "set", "SMEMBERS k;SRANDMEMBER k -3;SSCAN k 0;SADD k 1;SADD k x;SINTERSTORE other k k;SREM k 1;SPOP k 2",
            "zset",
                    "ZRANGE k 0 -1 WITHSCORES;ZRANGEBYLEX k - +;ZCOUNT k -inf 5;ZADD k 2 x;ZRANK k x;ZINCRBY k 1 a;"
                            + "ZUNIONSTORE other 2 k k;GEOSEARCH k FROMLONLAT 0 0 BYRADIUS 9000 km;ZPOPMIN k;ZREMRANGEBYRANK k 1 2",
            "hash",
                    "HGETALL k;HLEN k;HRANDFIELD k -3 WITHVALUES;HSCAN k 0;HSET k a 1;HPEXPIRE k 5 FIELDS 2 a b;"
                            + "HPTTL k FIELDS 2 a f;HINCRBY k b 1;HPERSIST k FIELDS 1 b;HDEL k a",
            "stream",
                    "XINFO STREAM k FULL;XINFO GROUPS k;XRANGE k - +;XREVRANGE k + -;XGROUP CREATE k g 0;"
                            + "XREADGROUP GROUP g c COUNT 2 STREAMS k >;XADD k * a b;XDEL k 1-1;XTRIM k MAXLEN 2;XINFO STREAM k");
    private static final String GROUP_COMMANDS = "XPENDING k %;XPENDING k % - + 9;XINFO CONSUMERS k %;"
            + "XAUTOCLAIM k % c 0 0;XREADGROUP GROUP % c STREAMS k 0;XREADGROUP GROUP % d STREAMS k >;XACK k % 1-1";

    private final World world = new World();
    private final TestClient client = world.start().connect();

    @AfterAll
    void closeWorld() {
        world.close();
    }

    @Override
    protected Stream<byte[]> seeds() throws IOException {
        client.run("PFADD sparse a b c d");
        String dump = (String) client.call("DUMP sparse");
        return Stream.concat(
                SampleRecord.all().stream().map(RestoreFuzzTest::inputOf),
                texts("\12" + dump.substring(0, dump.length() - 10)));
    }

    private static byte[] inputOf(SampleRecord record) {
        return new Buffer()
                .put(record.version())
                .put(record.type())
                .put(record.value())
                .view()
                .toArray();
    }

    @Override
    protected void check(byte[] input) {
        if (input.length == 0) {
            return;
        }
        Buffer payload = new Buffer();
        payload.put(input, 1, input.length - 1);
        Object reply = call(
                "RESTORE", "k", 0, DumpPayload.seal(payload, input[0] & 0xff).toArray());
        if (reply instanceof Resp.Failure) {
            assertEquals(0L, call("DBSIZE"));
            return;
        }
        try {
            requireDumpable();
            exercise((String) call("TYPE", "k"));
            requireDumpable();
        } finally {
            call("FLUSHALL");
        }
    }

    private void exercise(String type) {
        if (type.equals("stream")) {
            for (Object group : (List<?>) call("XINFO", "GROUPS", "k")) {
                callAll(GROUP_COMMANDS, ((List<?>) group).get(1));
            }
        }
        callAll("COPY k copy;MEMORY USAGE k;" + COMMANDS.get(type), "");
    }

    private void requireDumpable() {
        if (call("DUMP", "k") instanceof String dump) {
            assertEquals("OK", call("RESTORE", "again", 0, dump.getBytes(ISO_8859_1), "REPLACE"));
        }
    }

    private void callAll(String lines, Object group) {
        for (String line : lines.split(";", -1)) {
            call(Stream.of(line.split(" "))
                    .map(word -> word.equals("%") ? group : word)
                    .toArray());
        }
    }

    private Object call(Object... words) {
        List<Object> replies = client.sendWords(words).replies();
        assertEquals(1, replies.size(), () -> "replies to " + words[0]);
        Object reply = replies.get(0);
        assertFalse(
                reply instanceof Resp.Failure failure && failure.text().matches("(ERR internal|OOM).*"),
                () -> words[0] + " gave " + reply);
        return reply;
    }
}
