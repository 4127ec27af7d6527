package dev.lapse.cli.migrate;

import static dev.lapse.cli.testing.Servers.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.cli.testing.Run;
import dev.lapse.cli.testing.Servers;
import dev.lapse.cli.testing.Servers.Server;
import dev.lapse.embed.Link;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever goes wrong, one primary goes on taking writes, and has all that were acknowledged. */
class MigrateFailureTest {
    @RegisterExtension
    final Servers servers = new Servers();

    @TempDir
    Path folder;

    private Server from;
    private Server to;
    private Writers writers;

    private void start(boolean fromLapse) throws Exception {
        Server redis = servers.stock(folder);
        Server lapse = servers.lapse(Lapse.builder());
        from = fromLapse ? lapse : redis;
        to = fromLapse ? redis : lapse;
        writers = servers.closing(Writers.to(List.of(from)));
    }

    @Test
    void aSignalDuringTheSyncPutsEverythingBack() throws Exception {
        start(false);
        from.client().aclSetUser("worker", "on", ">secret");
        to.client().configSet("masterauth", "left-over");
        Link link = servers.closing(Link.to(from.port()));
        link.hold();
        List<String> users = to.client().aclList();
        Map<String, String> settings = to.client().configGet("*");
        Process migrate = Run.process("migrate", "--from-address", "127.0.0.1:" + link.port(), from.uri(), to.uri())
                .start();
        servers.closing(migrate::destroyForcibly);
        until(() -> to.info().isReplica());
        assertThat(to.client().aclUsers()).contains("worker");

        migrate.toHandle().destroy();

        assertThat(new String(migrate.getInputStream().readAllBytes(), UTF_8))
                .contains("Interrupted.", from.name() + " is still the primary");
        assertThat(migrate.waitFor()).isOne();
        writers.expectAllOn(from);
        assertThat(to.client().aclList()).isEqualTo(users);
        assertThat(to.client().configGet("*")).isEqualTo(settings);
        assertThat(to.client().dbSize()).isZero();
    }

    @Test
    void anInterruptDuringTheSwapLetsItFinish() throws Exception {
        start(false);

        Run run = Migrate.with(from.uri(), to.uri()).interruptedAt("Swapping").run();

        assertThat(run.exitCode()).as(run.out()).isZero();
        writers.alsoTo(to);
        writers.expectAllOn(to);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplicaThatStallsAtTheSwapCanBeTriedAgain(boolean fromLapse) throws Exception {
        start(fromLapse);
        from.client().configSet("masterauth", "left-over");
        Link link = servers.closing(Link.to(from.port()));

        Run stalled = Migrate.with(
                        "--max-pause", "300", "--from-address", "127.0.0.1:" + link.port(), from.uri(), to.uri())
                .at("Swapping", () -> {
                    link.hold();
                    writers.alsoTo(to);
                    writers.awaitMore();
                })
                .run();

        assertThat(stalled.exitCode()).as(stalled.out()).isOne();
        writers.expectAllOn(from);
        assertThat(from.setting("masterauth")).isEqualTo("left-over");
        link.release();
        Run again = Migrate.run(from.uri(), to.uri());
        assertThat(again.exitCode()).as(again.out()).isZero();
        writers.expectAllOn(to);
    }

    /** Left to itself, the old primary would be a replica of nobody and hold writes for ever. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplicaThatThePrimaryCannotReachIsGivenUp(boolean fromLapse) throws Exception {
        start(fromLapse);
        Link wayIn = servers.closing(Link.to(to.port()));
        wayIn.cut();
        to.client().configSet("replica-announce-port", String.valueOf(wayIn.port()));

        Run run = Migrate.with("--max-pause", "500", from.uri(), to.uri())
                .at("Swapping", () -> writers.alsoTo(to))
                .run();

        assertThat(run.exitCode()).as(run.out()).isOne();
        assertThat(run.prose()).contains("could not hand over to 127.0.0.1:" + wayIn.port());
        writers.expectAllOn(from);
        assertThat(to.info().isReplica()).isTrue();
    }

    @Test
    void aReplicaThatTakesOverWithoutThePrimaryHearingOfItIsDemotedAgain() throws Exception {
        start(false);
        Link wayIn = servers.closing(Link.to(to.port()));
        wayIn.hold();
        to.client().configSet("replica-announce-port", String.valueOf(wayIn.port()));
        CompletableFuture<Void> done = CompletableFuture.runAsync(() -> {
            until(() -> from.info().text("master_failover_state").equals("failover-in-progress"));
            to.client().replicaofNoOne();
            from.client().failoverAbort();
        });

        Run run = Migrate.run(from.uri(), to.uri());

        done.join();
        assertThat(run.exitCode()).as(run.out()).isOne();
        writers.alsoTo(to);
        writers.expectAllOn(from);
        assertThat(to.info().isReplica()).isTrue();
    }

    @Test
    void aReplicaThatDiesAtTheSwapLeavesThePrimaryWorking() throws Exception {
        start(true);

        Run run = Migrate.with(from.uri(), to.uri())
                .at("Swapping", () -> to.client().shutdown())
                .run();

        assertThat(run.exitCode()).as(run.out()).isOne();
        assertThat(run.prose()).contains(from.name() + " is still the primary. " + to.name() + " does not answer.");
        writers.expectAllOn(from);
    }

    @Test
    void aSnapshotThatCannotBeLoadedIsNotAskedForWithoutEnd() throws Exception {
        start(true);
        from.client().hset("hash", "field", "value");
        from.client().hexpire("hash", 600, "field");
        assertThat(Migrate.run(from.uri(), to.uri()).prose()).contains("have written with hexpire");
        from.client().configResetStat();

        Run run = Migrate.run(from.uri(), to.uri());

        assertThat(run.exitCode()).as(run.out()).isNotZero();
        assertThat(to.info().isReplica()).isFalse();
        writers.expectAllOn(from);
    }

    @Test
    void dataThatTurnsOutNotToFitIsNotPromoted() throws Exception {
        start(true);

        Run run = Migrate.with(from.uri(), to.uri())
                .at("Syncing", () -> to.client().configSet("maxmemory", "100kb"))
                .run();

        assertThat(run.exitCode()).as(run.out()).isOne();
        assertThat(run.prose()).contains("the maxmemory of " + to.name() + " is 100.0 KiB");
        writers.expectAllOn(from);
    }
}
