package dev.lapse.command.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.StockRedis;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.util.SafeEncoder;

/** Stock Redis, given the effects of random stream commands, has to end with the same entries and groups. */
class StreamEffectsTest extends NodeTest {
    private static final List<String> TEMPLATES = List.of(
            "XADD s NEW f v",
            "XADD s NEW f v",
            "XADD s NEW f v",
            "XADD s MAXLEN ~ 120 NEW f v",
            "XTRIM s MINID ~ OLD",
            "XDEL s OLD",
            "XREADGROUP GROUP g WHO COUNT 2 STREAMS s >",
            "XREADGROUP GROUP g WHO COUNT 1 NOACK STREAMS s >",
            "XREADGROUP GROUP g WHO COUNT 2 STREAMS s OLD",
            "XACK s g OLD OLD",
            "XCLAIM s g WHO 5 OLD OLD IDLE 3",
            "XCLAIM s g WHO 0 OLD FORCE JUSTID LASTID OLD",
            "XAUTOCLAIM s g WHO 5 OLD COUNT 3",
            "XGROUP DELCONSUMER s g WHO");

    private final Random random = new Random(1);
    private int lastId = 20;

    @Test
    void stockRedisEndsWithTheSameStream(@TempDir Path folder) {
        // Redis would move a delivery time that lies in its own future.
        node.clock().step(-NOW / 2);
        try (StockRedis redis = new StockRedis(folder);
                Jedis stock = redis.connect()) {
            effectsOf("XGROUP CREATE s g 0 MKSTREAM").forEach(effect -> call(stock, effect));
            for (int round = 0; round < 60; round++) {
                effectsOf(this::runSomeCommands).forEach(effect -> call(stock, effect));

                assertThat(call(stock, "XRANGE s - +")).isEqualTo(client.call("XRANGE s - +"));
                assertThat(comparable(call(stock, "XINFO STREAM s FULL COUNT 0")))
                        .isEqualTo(comparable(client.call("XINFO STREAM s FULL COUNT 0")));
            }
        }
    }

    private void runSomeCommands() {
        for (int i = 0; i < 20; i++) {
            world.advance(1);
            String template = TEMPLATES.get(random.nextInt(TEMPLATES.size()));
            client.run(Pattern.compile("NEW|OLD|WHO").matcher(template).replaceAll(blank -> fill(blank.group())));
        }
    }

    private String fill(String blank) {
        return switch (blank) {
            case "NEW" -> ++lastId + "-*";
            case "OLD" -> String.valueOf(lastId - random.nextInt(15));
            default -> "consumer" + random.nextInt(4);
        };
    }

    /** Leaves out the layout in memory, and the times that each server takes from its own clock. */
    private static String comparable(Object info) {
        return info.toString().replaceAll(", (radix-tree-\\w+|seen-time|active-time), -?\\d+", "");
    }

    private static Object call(Jedis stock, String line) {
        String[] words = line.split(" ", -1);
        return SafeEncoder.encodeObject(
                stock.sendCommand(() -> words[0].getBytes(UTF_8), Arrays.copyOfRange(words, 1, words.length)));
    }
}
