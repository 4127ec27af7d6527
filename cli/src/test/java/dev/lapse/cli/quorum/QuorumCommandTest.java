package dev.lapse.cli.quorum;

import static dev.lapse.cli.quorum.Group.lapse;
import static dev.lapse.cli.testing.Servers.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.cli.quorum.Group.Member;
import dev.lapse.cli.testing.Run;
import dev.lapse.cli.testing.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Each test follows one quorum through several commands, since founding one takes seconds. */
class QuorumCommandTest {
    @RegisterExtension
    final Servers servers = new Servers();

    private Group group;

    @BeforeEach
    void prepare(@TempDir Path folder) {
        group = servers.closing(new Group(folder));
    }

    @Test
    void aSingleServerGrowsToThreeAndLeaves() throws IOException {
        Member first = group.member().start("--appendonly", "yes");
        first.ask(client -> client.setrange("large", 3_000_000, "x"));
        assertRefused(lapse("quorum", "status", first.name), "is not a member of a quorum");
        first.stop();
        first.start("--quorum-members", first.entry).awaitCurrent();
        assertRefused(lapse("quorum", "remove", first.name, first.name), "is the only member");

        Member small = group.waiting("--maxmemory", "2mb", "--databases", "4");
        assertRefused(lapse("quorum", "add", first.name, small.name), "the maxmemory of " + small.name + " is 2.0 MiB");
        small.ask(client -> client.configSet("maxmemory", "0"));
        assertRefused(lapse("quorum", "add", first.name, small.name), "has 16 databases");
        assertRefused(lapse("quorum", "add", small.name, first.name), "is in no quorum");
        assertEnds(lapse("quorum", "status", small.name), 1, "is in no quorum");
        assertRefused(
                lapse(
                        "quorum",
                        "add",
                        first.name,
                        servers.lapse(Lapse.builder()).name()),
                "--quorum-address");
        assertRefused(lapse("quorum", "add", first.name, group.member().name), "cannot connect");
        assertThat(first.info().number("quorum_members")).isOne();

        Member second = group.waiting("--counted-prefixes", "job:");
        assertEnds(
                lapse("quorum", "add", first.name, second.name),
                0,
                "counted-prefixes is",
                "has caught up",
                "Add a third");
        assertThat(second.info().number("live_keys")).isOne();
        Member third = group.waiting();
        for (int run = 0; run < 2; run++) {
            assertEnds(lapse("quorum", "add", second.name, third.entry), 0, third.name + " has caught up");
        }
        assertThat(first.info().number("quorum_members")).isEqualTo(3);

        assertEnds(lapse("quorum", "handover", third.name, first.name), 0, first.name + " is the primary");
        assertEnds(lapse("quorum", "remove", first.name, "localhost:" + first.port), 0, "hands over", "can be stopped");
        assertEnds(lapse("quorum", "remove", second.name, first.name), 0, "can be stopped");
        until(() -> first.info().number("quorum_members") == 0);
        assertEnds(lapse("quorum", "remove", first.name, first.name), 0, "out of the quorum already");
        assertEnds(lapse("quorum", "status", first.name), 1, "has been removed");
        first.stop();
        assertRefused(lapse("quorum", "remove", second.name, first.name), "is not a member, or no longer one");
        assertThat(group.primary().info().number("quorum_members")).isEqualTo(2);
        assertThat(third.<Long>ask(client -> client.strlen("large"))).isEqualTo(3_000_001);
    }

    @Test
    void threeMembersHandOverLoseTheirMajorityAndAreRecovered() throws IOException {
        List<Member> members = group.found(3);
        Member one = members.get(0);
        Member two = members.get(1);
        Member three = members.get(2);
        group.primary().ask(client -> client.set("lock", "mine"));
        until(() -> !lapse("quorum", "status", two.name).out().contains("Warning"));
        Run healthy = lapse("quorum", "status", two.name);
        assertEnds(healthy, 0, "serves, with " + group.primary().name, "Commits take");
        assertThat(healthy.prose()).contains(group.primary().entry + " primary up yes");
        assertThat(lapse("audit", "--quiet", "redis://" + two.name))
                .satisfies(audit -> assertEnds(audit, 0, one.name, three.name));

        Member former = group.primary();
        assertEnds(lapse("quorum", "handover", two.name), 0, former.name + " hands over");
        assertThat(group.primary()).isNotSameAs(former);
        assertEnds(lapse("quorum", "handover", two.name, one.name), 0, one.name + " is the primary");
        assertEnds(lapse("quorum", "handover", two.name, one.name), 0, "is the primary already");
        assertRefused(lapse("quorum", "handover", two.name, group.member().name), "is not a member. The members are");
        assertRefused(lapse("quorum", "recover", one.dir.toString()), one.dir.toString());

        String single = servers.lapse(Lapse.builder()).uri();
        assertEnds(lapse("migrate", "redis://" + one.name, single), 2, "member of a quorum", "Nothing was changed");
        assertEnds(lapse("migrate", single, "redis://" + two.name), 2, "lapse quorum add", "Nothing was changed");

        two.ask(client -> client.configSet("maxmemory-policy", "allkeys-lru"));
        three.stop();
        until(() -> one.info().numbered("member").values().stream().anyMatch(line -> line.number("up") == 0));
        assertEnds(
                lapse("quorum", "status", two.name),
                0,
                three.entry + " follower down",
                "Writes stop if one more member is lost",
                "\"allkeys-lru\" on " + two.name);
        Run toTheDead = lapse("quorum", "handover", two.name, three.name);
        assertThat(toTheDead.exitCode()).isOne();
        assertThat(toTheDead.err()).contains(three.name + " is down").hasLineCount(1);
        assertThat(lapse("ping", "--timeout", "30000", "redis://" + two.name).exitCode())
                .isZero();

        one.stop();
        until(() -> !two.info().text("quorum_trouble").isEmpty());
        assertEnds(
                lapse("quorum", "status", two.name),
                1,
                "does not serve",
                "cannot reach a majority",
                "It needs 2 members");
        assertThat(lapse("ping", "--timeout", "30000", "redis://" + two.name).exitCode())
                .isOne();
        assertThat(lapse("audit", "--quiet", "redis://" + two.name))
                .satisfies(audit -> assertRefused(audit, "cannot reach a majority"));

        two.stop();
        for (int run = 0; run < 2; run++) {
            assertEnds(lapse("quorum", "recover", two.dir.toString()), 0, "are lost", "--quorum-address " + two.entry);
        }
        two.start("--quorum-address", two.entry).awaitCurrent();
        assertThat(two.<String>ask(client -> client.get("lock"))).isEqualTo("mine");
        assertEnds(lapse("quorum", "status", two.name), 0, "serves, with " + two.name);
        three.start();
        assertRefused(lapse("quorum", "add", two.name, three.name), "belongs to another quorum");
    }

    @Test
    void aMistakeGetsOneLineThatQuotesNoPassword(@TempDir Path empty) {
        Servers.Server guarded = servers.lapse(Lapse.builder().set("requirepass", "secret"));

        assertRefused(lapse("quorum", "status", guarded.name()), "NOAUTH");
        assertRefused(lapse("quorum", "status", guarded.uri(":mistake")), "WRONGPASS");
        assertRefused(lapse("quorum", "status", ":mistake@" + guarded.name()), "host:port");
        assertRefused(lapse("quorum", "status", "127.0.0.1:99999"), "between 1 and 65535");
        assertRefused(lapse("quorum", "status", group.member().name), "cannot connect");
        assertRefused(lapse("quorum", "status", "--cacert", "ca.pem", guarded.name()), "rediss://");
        assertRefused(lapse("quorum", "add", guarded.uri(":secret"), "7004"), "host:port");
        assertRefused(lapse("quorum", "recover", empty.toString()), "has no quorum's log");
        assertRefused(lapse("quorum", "recover", "--address", "nowhere", empty.toString()), "host:port");
        assertThat(empty).isEmptyDirectory();
    }

    private static void assertEnds(Run run, int exitCode, String... phrases) {
        assertThat(run.prose()).as(run.err()).contains(phrases);
        assertThat(run.exitCode()).as(run.toString()).isEqualTo(exitCode);
    }

    private static void assertRefused(Run run, String cause) {
        assertThat(run.err())
                .as(run.out())
                .contains(cause)
                .doesNotContain("secret", "mistake")
                .hasLineCount(1);
        assertThat(run.exitCode()).isEqualTo(2);
    }
}
