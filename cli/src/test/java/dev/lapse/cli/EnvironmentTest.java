package dev.lapse.cli;

import static dev.lapse.cli.testing.Servers.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.cli.testing.Run;
import dev.lapse.config.Config;
import dev.lapse.config.Settings;
import dev.lapse.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

class EnvironmentTest {
    private static final String HASH_OF_X = "2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881";

    @TempDir
    Path folder;

    @Test
    void aServerAndItsProbeTakeThePasswordAndThePortFromTheEnvironment() throws Exception {
        int port = Programs.freePort();
        Map<String, String> variables =
                Map.of("REDIS_PASSWORD", "--two 'words", "REDIS_ARGS", "--port " + port + " --save ''");
        Path log = folder.resolve("log");
        ProcessBuilder serve = Run.process("serve", "--dir", folder.toString()).redirectOutput(log.toFile());
        ProcessBuilder ping = Run.process("ping");
        List.of(serve, ping).forEach(command -> command.environment().putAll(variables));
        Process server = serve.start();
        try {
            until(() -> ping.start().waitFor() == 0);
            assertThat(new String(ping.start().getInputStream().readAllBytes(), UTF_8))
                    .isEqualToIgnoringNewLines("PONG");
            try (Jedis client = new Jedis("127.0.0.1", port, 30_000)) {
                assertThatThrownBy(client::dbSize).hasMessageContaining("NOAUTH");
                client.auth("--two 'words");
                assertThat(client.configGet("save")).containsValue("");
            }
            assertThat(log).content().contains("REDIS_PASSWORD, REDIS_ARGS").doesNotContain("words");
        } finally {
            server.destroyForcibly().waitFor();
        }
    }

    @Test
    void theOptionsHaveTheLastWordAndTheAddressesTheFirst() throws IOException {
        Map<String, String> variables =
                Map.of("REDIS_ARGS", "--hz 20\n --maxmemory \"1mb\"", "LAPSE_BIND", "* -::*", "REDIS_PASSWORD", "");
        Config config = configure(variables, "hz 5", "--maxmemory", "2mb");

        assertThat(List.of("hz", "maxmemory", "bind", "requirepass"))
                .map(name -> config.text(Settings.find(name)).toString())
                .containsExactly("20", "1048576", "* -::*", "");
        assertThat(configure(variables, "bind 127.0.0.1 -::1").text(Settings.find("bind")))
                .hasToString("127.0.0.1 -::1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--loadmodule json.so", "--requirepass 'secret", "secret", "--hz secret"})
    void optionsThatCannotBeHonouredStopTheStart(String options) {
        assertThatThrownBy(() -> configure(Map.of("REDIS_ARGS", options), "", "--save", "1", "1"))
                .hasMessageStartingWith("REDIS_ARGS: ")
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "requirepass other",
                "requirepass \"\"",
                "user default on nopass",
                "user default on >other",
                "user default on >x nopass",
                "aclfile users.acl"
            })
    void aPasswordThatWouldNotHoldStopsTheStart(String directive) throws IOException {
        Files.writeString(folder.resolve("users.acl"), "\ufeff# Open\r\nuser default on nopass\r\n");

        assertThatThrownBy(() -> configure(Map.of("REDIS_PASSWORD", "x"), directive))
                .hasMessageStartingWith("REDIS_PASSWORD is set, but");
    }

    @ParameterizedTest
    @ValueSource(strings = {"requirepass x", "user other on nopass", "user default on >x", "aclfile users.acl"})
    void aConfigurationMayAgreeWithThePassword(String directive) throws IOException {
        Files.writeString(folder.resolve("users.acl"), "user default on #" + HASH_OF_X + " ~* +@all\n");

        assertThat(configure(Map.of("REDIS_PASSWORD", "x"), directive).text(Settings.find("requirepass")))
                .hasToString("x");
    }

    private Config configure(Map<String, String> variables, String directive, String... options) throws IOException {
        Path file = Files.writeString(folder.resolve("redis.conf"), "dir \"" + folder + "\"\n" + directive);
        List<String> arguments = new ArrayList<>(List.of(file.toString()));
        arguments.addAll(List.of(options));
        return new Environment(variables).configure(arguments);
    }
}
