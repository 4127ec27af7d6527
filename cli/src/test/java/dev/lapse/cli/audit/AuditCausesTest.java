package dev.lapse.cli.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.lapse.Lapse;
import dev.lapse.cli.testing.Servers;
import dev.lapse.cli.testing.Servers.Server;
import dev.lapse.embed.Link;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Sets up each cause on real servers. */
class AuditCausesTest {
    private static final long HOUR_MILLIS = 3_600_000;

    @RegisterExtension
    final Servers servers = new Servers();

    @TempDir
    Path folder;

    private Server primary;

    @BeforeEach
    void startPrimary() throws Exception {
        primary = servers.stock(folder);
    }

    @Test
    void aHealthyPairIsHealthyAndIsFoundFromItsReplica() throws Exception {
        primary.write("session:", 300, HOUR_MILLIS);
        primary.client().select(3);
        primary.client().set("plain", "value");
        Server replica = servers.stock(folder).follow(primary);

        Audit audit = Audit.of(replica.uri());

        assertThat(audit.exitCode()).as(audit.toString()).isZero();
        assertThat(audit.at("/nodes/0/name")).isEqualTo(primary.name());
        assertThat(audit.figure(1, "live")).isEqualTo(Figure.exact(301));
        assertThat(audit.at("/nodes/1/breakdown/prefixes/session:/live/keys")).isEqualTo(300);
        assertThat(audit.at("/nodes/1/breakdown/deadlines/within_an_hour/keys")).isEqualTo(300);
        assertThat(audit.at("/nodes/1/breakdown/deadlines/none/keys")).isEqualTo(1);
    }

    @Test
    void ghostsAmongLongLivedKeysAreEstimatedFromASampleAndLeftAlone() throws Exception {
        primary.write("session:", 40_000, HOUR_MILLIS);
        Server replica = servers.stock(folder).follow(primary);
        primary.leaveGhosts("job:", 8000, 0);
        primary.awaitReplicas(1);

        Audit audit = Audit.of("--sample", "20000", "--rate", "1000000", primary.uri());

        assertThat(audit.exitCode()).isEqualTo(1);
        assertThat(audit.findings()).containsExactly("long_lived_ttls " + primary.name());
        Figure ghosts = audit.figure(1, "ghosts");
        assertThat(ghosts.exact()).isFalse();
        assertThat(ghosts.margin()).isBetween(500L, 1000L);
        assertThat(ghosts.value()).isCloseTo(8000, within(2 * ghosts.margin()));
        assertThat(replica.client().dbSize()).isEqualTo(48_000);
        assertThat(primary.client().info("commandstats"))
                .doesNotContain("cmdstat_scan", "cmdstat_pttl", "cmdstat_sync");
    }

    @Test
    void aStalledAndABrokenLinkAreLag() throws Exception {
        Link stalled = servers.closing(Link.to(primary.port()));
        Link broken = servers.closing(Link.to(primary.port()));
        Server behind = servers.stock(folder).follow(primary, stalled.port());
        Server cutOff = servers.stock(folder).follow(primary, broken.port());
        stalled.hold();
        broken.cut();
        primary.client().set("news", "value");

        assertThat(Audit.of(primary.uri(), cutOff.uri()).findings())
                .containsExactlyInAnyOrder("replication_lag " + behind.name(), "replication_lag " + cutOff.name());
    }

    @Test
    void eachReplicaIsBlamedForItsOwnFault() throws Exception {
        Server old =
                servers.lapse(Lapse.builder().set("expiry-mode", "redis-3.0")).follow(primary);
        Server skewed = servers.lapse(Lapse.builder().set("expiry-mode", "redis-7.4"), Duration.ofMinutes(1))
                .follow(primary);
        Server corrected = servers.lapse(Lapse.builder(), Duration.ofMinutes(1)).follow(primary);
        Server writable = servers.stock(folder, "--replica-read-only", "no").follow(primary, corrected.port());
        primary.awaitReplicas(3);

        assertThat(Audit.of(primary.uri()).findings())
                .containsExactlyInAnyOrder(
                        "serves_expired_values " + old.name(),
                        "clock_skew " + skewed.name(),
                        "writable_replica " + writable.name());
    }

    @Test
    void aPromotedReplicaHasABacklogThatOnlyASnapshotShowsByPrefix() throws Exception {
        primary.write("session:", 20_000, HOUR_MILLIS);
        Server heir = servers.stock(folder).follow(primary);
        primary.leaveGhosts("job:", 1000, 0);
        primary.awaitReplicas(1);
        heir.client().replicaofNoOne();

        Audit audit = Audit.of("--snapshot", heir.uri());

        assertThat(audit.findings()).containsExactly("promotion_backlog " + heir.name());
        assertThat((int) audit.at("/nodes/0/breakdown/prefixes/job:/ghosts/keys"))
                .isBetween(500, 1000);
    }

    @Test
    void aLonePrimaryWithAStoppedSweeperIsNotCalledHealthy() {
        primary.leaveGhosts("job:", 1000, 0);

        Audit untouched = Audit.of(primary.uri());
        assertThat(untouched.exitCode()).isEqualTo(3);
        assertThat(untouched.report().query("/nodes/0/ghosts")).hasToString("null");

        Audit scanned = Audit.of("--scan-primary", primary.uri());
        assertThat(scanned.findings()).containsExactly("sweeper_behind " + primary.name());
        assertThat(scanned.figure(0, "ghosts").value()).isEqualTo(1000);
    }

    @Test
    void lapseGivesExactFiguresWithoutAScan() {
        Server lapse = servers.lapse(Lapse.builder());
        lapse.write("session:", 7000, HOUR_MILLIS);
        lapse.leaveGhosts("job:", 500, 0);

        Audit audit = Audit.of(lapse.uri());

        assertThat(audit.figure(0, "stored")).isEqualTo(Figure.exact(7500));
        assertThat(audit.figure(0, "ghosts")).isEqualTo(Figure.exact(500));
        assertThat(audit.findings()).containsExactly("sweeper_behind " + lapse.name());
    }
}
