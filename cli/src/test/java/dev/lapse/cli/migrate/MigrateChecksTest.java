package dev.lapse.cli.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.cli.remote.Info;
import dev.lapse.cli.testing.Run;
import dev.lapse.cli.testing.Servers;
import dev.lapse.cli.testing.Servers.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class MigrateChecksTest {
    private static final String PRIMARY = "role:master\nmaster_failover_state:no-failover\n";

    @RegisterExtension
    final Servers servers = new Servers();

    @TempDir
    Path folder;

    @Test
    void aDryRunShowsTheStepsAndChangesNothing() throws Exception {
        Server redis = servers.stock(folder, "--masterauth", "left-over", "--notify-keyspace-events", "Ex");
        redis.client().aclSetUser("worker", "on", ">secret");
        Server lapse = servers.lapse(Lapse.builder());

        Run run = unchanged(redis, lapse, "--dry-run", redis.uri(), lapse.uri());

        assertThat(run.exitCode()).as(run.out()).isZero();
        assertThat(run.prose())
                .contains(
                        "Copy these users to " + lapse.name(),
                        "worker",
                        "Sync " + lapse.name() + " from " + redis.name())
                .contains("notify-keyspace-events is \"xE\" on " + redis.name());
    }

    @Test
    void everyProblemIsNamedAtOnce() throws Exception {
        Server redis = servers.stock(folder, "--databases", "32");
        redis.write("session:", 20_000, 600_000);
        redis.client().aclSetUser("operator", "on", ">secret", "&*", "+@all", "-failover", "-config|rewrite");
        Server lapse = servers.lapse(Lapse.builder().set("expiry-mode", "redis-7.4"), Duration.ofMinutes(1));
        lapse.client().set("precious", "value");
        lapse.client().configSet(Map.of("maxmemory", "200kb", "min-replicas-to-write", "2"));

        Run run = unchanged(redis, lapse, redis.uri("operator:secret"), lapse.uri());

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.prose())
                .contains("holds 1 key and", "is 200.0 KiB", "has 32 databases", "min-replicas-to-write 2", "ms apart")
                .contains("the user operator cannot run CONFIG REWRITE, FAILOVER.");
    }

    @Test
    void theWrongWayRoundLosesNothingAndReplacingHasToBeAskedFor() throws Exception {
        Server redis = servers.stock(folder);
        Server lapse = servers.lapse(Lapse.builder());
        redis.client().set("precious", "value");

        assertThat(unchanged(lapse, redis, lapse.uri(), redis.uri()).prose())
                .contains("Check the order of FROM and TO");
        assertThat(unchanged(redis, lapse, redis.uri(), redis.uri()).prose()).contains("the same server");
        assertThat(Migrate.run("--replace", lapse.uri(), redis.uri()).exitCode())
                .isZero();
        assertThat(redis.client().dbSize()).isZero();
    }

    @Test
    void aStockReplicaThatSkippedAWriteIsNotPromoted() throws Exception {
        Server lapse = servers.lapse(Lapse.builder());
        Server redis = servers.stock(folder).follow(lapse);
        lapse.client().hset("hash", "field", "value");
        lapse.client().hexpire("hash", 600, "field");
        lapse.awaitReplicas(1);
        lapse.client().configResetStat();

        assertThat(unchanged(lapse, redis, lapse.uri(), redis.uri()).prose()).contains("failed to apply 1 of");
    }

    @Test
    void badArgumentsAreRefusedWithoutShowingThePassword() throws Exception {
        Server redis = servers.stock(folder, "--requirepass", "right");
        Server lapse = servers.lapse(Lapse.builder());

        Run run = Migrate.run(redis.uri(":mistake"), lapse.uri());
        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.out()).contains("WRONGPASS").doesNotContain("mistake");
        assertThat(Migrate.run("mistake@", lapse.uri()).out())
                .contains("looks like")
                .doesNotContain("mistake");
        assertThat(Migrate.run("--from-address", "host", redis.uri(), lapse.uri())
                        .out())
                .contains("host:port");
    }

    @Test
    void serversOfAnotherKindOrAgeAreRefused() {
        Plan plan = new Plan();
        Stream.of(
                        "redis_version:6.2.14",
                        "cluster_enabled:1",
                        "sentinel_masters:1",
                        "redis_version:7.0.0",
                        "redis_version:10.0.0")
                .forEach(info -> Checks.kindOf("a", new Info(info), plan));

        assertThat(plan.problems)
                .satisfiesExactly(
                        old -> assertThat(old).startsWith("a is Redis 6.2.14"),
                        cluster -> assertThat(cluster).contains("cluster"),
                        sentinel -> assertThat(sentinel).contains("Sentinel"));
    }

    @Test
    void dataHasToFitTheHeirsProcess() {
        Plan plan = new Plan();
        Info heir = new Info("maxmemory_process:2048\r\nmaxmemory_policy:noeviction");

        Checks.fit("b", heir, 2048, plan);
        Checks.fit("b", heir, 4096, plan);

        assertThat(plan.problems).containsExactly("The data takes 4.0 KiB, and the maxmemory-process of b is 2.0 KiB.");
    }

    @Test
    void modulesAndFieldDeadlinesNeedTheirCounterparts() {
        Facts from = facts("a", "db0:keys=9,subexpiry=4", Map.of(), Set.of("ReJSON", "search", "vectorset"));
        Options options = new Options();
        options.unusedModules.add("rejson");
        Plan plan = new Plan();

        new Checks(from, facts("b", "", Map.of(), Set.of()), options, plan).run();

        assertThat(plan.problems)
                .satisfiesExactly(
                        module -> assertThat(module).contains("the module search"),
                        fields -> assertThat(fields).contains("4 hashes with field deadlines"));
    }

    @Test
    void aServerOnAnotherMachineMustLetTheOldPrimaryIn() {
        Plan plan = new Plan();
        Facts wide = facts("wide", "", Map.of("bind", "* -::*", "protected-mode", "yes"), Set.of());

        Route.checkOpenToOthers(facts("narrow", "", Map.of("bind", "127.0.0.1 -::1"), Set.of()), false, plan);
        Route.checkOpenToOthers(wide, false, plan);
        Route.checkOpenToOthers(wide, true, plan);

        assertThat(plan.problems)
                .satisfiesExactly(
                        bind -> assertThat(bind).startsWith("narrow listens on loopback only"),
                        mode -> assertThat(mode).startsWith("wide is in protected mode"));
    }

    @Test
    void onlyRulesThatCouldMeanNothingAreLeftOut() {
        User user =
                new User("a", " on +@all -@json -cluster -config|gone -config|set -debug|reload (~a +select|0 +gone)");

        assertThat(user.limitedTo(Set.of("config", "config|set", "debug", "select"))
                        .rules())
                .isEqualTo(" on +@all -@json -config|set -debug|reload (~a +select|0)");
    }

    private static Facts facts(String name, String info, Map<String, String> settings, Set<String> modules) {
        return new Facts(
                name, new Info(PRIMARY + "run_id:" + name + "\n" + info), settings, Set.of(), Set.of(), modules, 0);
    }

    private static Run unchanged(Server one, Server other, String... arguments) {
        List<Object> before = state(one, other);
        Run run = Migrate.run(arguments);
        assertThat(state(one, other)).isEqualTo(before);
        assertThat(run.out()).contains("Nothing was changed.");
        return run;
    }

    private static List<Object> state(Server... nodes) {
        return Stream.of(nodes)
                .<Object>map(node -> List.of(
                        node.client().configGet("*"),
                        node.client().aclList(),
                        node.client().dbSize()))
                .toList();
    }
}
