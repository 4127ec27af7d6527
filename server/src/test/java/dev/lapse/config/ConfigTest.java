package dev.lapse.config;

import static dev.lapse.config.ServerSettings.MAXCLIENTS;
import static dev.lapse.config.ServerSettings.PORT;
import static dev.lapse.config.ServerSettings.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.bytes.Bytes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigTest {
    private final Config config = new Config();

    private void set(String... namesAndValues) {
        Map<Setting<?>, Bytes> changes = new LinkedHashMap<>();
        for (int at = 0; at < namesAndValues.length; at += 2) {
            changes.put(Settings.find(namesAndValues[at]), Bytes.of(namesAndValues[at + 1]));
        }
        config.setAll(changes);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            maxmemory                  | 1k            | 1000
            maxmemory                  | 2GB           | 2147483648
            MaxMemory-Policy           | AllKeys-LRU   | allkeys-lru
            slave-read-only            | NO            | no
            expiry-mode                | redis-7.4     | redis-7.4
            hz                         | 0             | 1
            hz                         | 9000          | 500
            maxmemory-clients          | 5%            | 5%
            notify-keyspace-events     | KEA           | AKE
            notify-keyspace-events     | Exg           | gxE
            save                       | 10 1 20 0     | 10 1 20 0
            save                       | ''            | ''
            counted-prefixes           | job:  job:a:  | job: job:a:
            counted-prefixes           | a "b c"       | a "b c"
            shutdown-on-sigterm        | now NOSAVE    | nosave now
            unixsocketperm             | 0770          | 770
            client-output-buffer-limit | replica 1kb 1 2 | normal 0 0 0 slave 1024 1 2 pubsub 33554432 8388608 60
            """)
    void readsAndShowsValues(String name, String given, String shown) {
        set(name, given);
        assertThat(config.text(Settings.find(name))).hasToString(shown);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            port                   | 65536        | argument must be between 0 and 65535 inclusive
            timeout                | 1.5          | argument couldn't be parsed into an integer
            maxmemory              | 1.5gb        | argument must be a memory value
            maxmemory              | -1           | argument must be a memory value
            maxmemory              | 99999999999gb | argument must be a memory value
            maxmemory-clients      | 101%         | percentage argument must be less or equal to 100
            appendonly             | true         | argument must be 'yes' or 'no'
            appendfsync            | often        | argument(s) must be one of the following: everysec, always, no
            save                   | 10           | Invalid save parameters
            dbfilename             | ../dump.rdb  | dbfilename can't be a path, just a filename
            notify-keyspace-events | Kq           | Invalid event class character. Use 'Ag$lshzxeKEtmdn'.
            """)
    void namesWhatIsWrongWithAValue(String name, String given, String cause) {
        assertThatThrownBy(() -> set(name, given))
                .hasMessage("CONFIG SET failed (possibly related to argument '%s') - %s", name, cause);
    }

    @Test
    void everySettingHasItsOwnNamesAndSlot() {
        assertThat(Settings.all().stream().flatMap(setting -> setting.names().stream()))
                .doesNotHaveDuplicates();
        assertThat(Settings.all().stream().map(setting -> setting.slot)).doesNotHaveDuplicates();
    }

    @Test
    void aBadValueChangesNothing() {
        assertThatThrownBy(() -> set("timeout", "5", "port", "x")).isInstanceOf(ConfigException.class);
        assertThat(config.get(TIMEOUT)).isZero();
    }

    @Test
    void aVetoRollsBackTheValuesAndTheWatchersThatSawThem() {
        List<Integer> timeouts = new ArrayList<>();
        List<Integer> limits = new ArrayList<>();
        config.watch(TIMEOUT, timeouts::add);
        config.watch(PORT, port -> {
            if (port == 1) {
                throw new ConfigException("in use");
            }
        });
        config.watch(MAXCLIENTS, limits::add);

        assertThatThrownBy(() -> set("timeout", "5", "port", "1", "maxclients", "7"))
                .hasMessageEndingWith("'port') - in use");

        assertThat(timeouts).containsExactly(0, 5, 0);
        assertThat(limits).containsExactly(10_000);
        assertThat(config.get(PORT)).isEqualTo(6379);
        assertThat(config.get(MAXCLIENTS)).isEqualTo(10_000);
    }

    @Test
    void aCertificateIsReloadedWithItsNewKeyEvenUnderTheSameName() {
        List<String> pairs = new ArrayList<>();
        config.watch(AccessSettings.TLS_CERT_FILE, cert -> pairs.add(cert + config.get(AccessSettings.TLS_KEY_FILE)));
        set("tls-cert-file", "c", "tls-key-file", "k");
        set("tls-cert-file", "c");
        assertThat(pairs).containsExactly("", "ck", "ck");
    }
}
