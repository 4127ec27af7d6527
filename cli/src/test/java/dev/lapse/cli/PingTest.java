package dev.lapse.cli;

import static dev.lapse.cli.testing.Servers.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.cli.testing.Run;
import dev.lapse.cli.testing.Servers;
import dev.lapse.cli.testing.Servers.Server;
import dev.lapse.embed.Link;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import picocli.CommandLine;

class PingTest {
    @RegisterExtension
    final Servers servers = new Servers();

    @Test
    void onlyAPongCounts() throws Exception {
        Server server =
                servers.lapse(Lapse.builder().set("requirepass", "secret").set("replica-serve-stale-data", "no"));
        Map<String, String> options = Map.of("REDIS_ARGS", "--requirepass secret --port " + server.port());

        assertThat(ping(options).exitCode()).isZero();
        assertThat(ping(Map.of(), server.uri(":secret")).exitCode()).isZero();
        assertNotReady(ping(Map.of(), server.uri()), "NOAUTH");
        assertNotReady(ping(Map.of("REDIS_PASSWORD", "mistake"), server.uri()), "WRONGPASS");
        assertNotReady(ping(Map.of(), "localhost"), "looks like");

        Link nowhere = servers.closing(Link.to(server.port()));
        nowhere.cut();
        server.client().auth("secret");
        server.client().replicaof("127.0.0.1", nowhere.port());
        until(() -> server.info().isReplica());
        assertNotReady(ping(options), "MASTERDOWN");
    }

    @Test
    void aServerThatHangsOrIsGoneIsNotReady() throws Exception {
        Link link = servers.closing(Link.to(servers.lapse(Lapse.builder()).port()));
        String uri = "redis://127.0.0.1:" + link.port();

        link.hold();
        assertNotReady(ping(Map.of(), "--timeout", "50", uri), "did not answer within 50 ms");
        link.cut();
        assertNotReady(ping(Map.of(), uri), "127.0.0.1:" + link.port());
    }

    private static Run ping(Map<String, String> variables, String... arguments) throws InterruptedException {
        StringWriter out = new StringWriter();
        PingCommand ping = new PingCommand();
        new CommandLine(ping)
                .setOverwrittenOptionsAllowed(true)
                .parseArgs(Stream.concat(Stream.of("--timeout", "30000"), Stream.of(arguments))
                        .toArray(String[]::new));
        return new Run(ping.run(new Environment(variables), new PrintWriter(out, true)), out.toString(), "");
    }

    private static void assertNotReady(Run run, String cause) {
        assertThat(run.exitCode()).isOne();
        assertThat(run.out()).contains(cause).doesNotContain("secret", "mistake");
    }
}
