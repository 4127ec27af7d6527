package dev.lapse.config;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.lapse.testing.Fuzzed;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A file is refused with its line, or gives settings whose text reads back as the same settings. */
class ConfigFuzzTest extends Fuzzed {
    private static final Path FILE = Path.of("redis.conf");

    @Override
    protected Stream<byte[]> seeds() {
        return texts(
                "\357\273\277PORT 7000\r\n# a comment\r\nbind 127.0.0.1 -::1\r\nsave 900 1\r\nsave \"\"\r\n",
                "maxmemory 2gb\nmaxmemory-policy allkeys-lru\nmaxmemory-clients 5%\nslaveof primary 6379\n",
                "client-output-buffer-limit slave 256mb 64mb 60\nnotify-keyspace-events Ex\nunixsocketperm 700\n",
                "requirepass \"a \\x41\"\ncounted-prefixes job: 'a b'\nuser u on >p ~*\nrename-command keys ''\n",
                "shutdown-on-sigint nosave now\nlatency-tracking-info-percentiles 50 99.9\noom-score-adj-values 0 1 2\n",
                "appendfsync always\ndbfilename a.rdb\nlogfile a.log\ntls-protocols \"TLSv1.2 TLSv1.3\"\nhz 'open\n");
    }

    @Override
    protected void check(byte[] input) {
        ConfigText text = ConfigText.of(FILE.toString(), input);
        Config config;
        try {
            // These would lead the fuzzer to whatever files the machine has.
            if (text.directives().stream().anyMatch(line -> line.name().matches("include|dir"))) {
                return;
            }
            config = Loader.load(FILE, text);
        } catch (ConfigException refusal) {
            assertTrue(refusal.getMessage().matches("(?s)redis\\.conf\\D+\\d.*"), refusal::getMessage);
            return;
        }
        for (Setting<?> setting : Settings.all()) {
            requireTextReadsBack(config, setting);
        }
    }

    private static <T> void requireTextReadsBack(Config config, Setting<T> setting) {
        T value = config.get(setting);
        if (!value.equals(setting.defaultValue())) {
            assertEquals(value, setting.parse(config.text(setting), setting.defaultValue()), setting::name);
        }
    }
}
