package dev.lapse.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.console.Desk.Reply;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.TestQuorum;
import dev.lapse.testing.World;
import java.util.List;
import java.util.Map;
import org.json.JSONObject;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The console of a quorum's members, on the modelled log. */
class MemberTest {
    private static final String LIVE = "lapse_live_keys{db=\"0\"}";
    private static final List<String> OF_DATA = List.of("/metrics", "/api/state", "/api/jobs?limit=9");

    @AutoClose
    private final World world = new World();

    private final TestQuorum quorum = world.startQuorum(3, "--counted-prefixes", "job:");
    private final TestNode primary = quorum.primary();
    private final TestNode follower = quorum.followers().get(0);
    private final TestNode other = quorum.followers().get(1);
    private final Desk desk = new Desk(primary);
    private final Desk followersDesk = new Desk(follower);
    private TestClient client;

    @BeforeEach
    void takeALock() {
        world.advance(100);
        client = primary.connect().run("SET job:1 first EX 600");
        world.advance(2000);
    }

    @Test
    void whatTellsOfAWriteWaitsForItsCommitAndAHealthCheckDoesNot() {
        quorum.holdCommits();
        client.send("SET job:2 second");
        world.settle();

        List<Answer> answers = beginAll(desk);
        assertThat(answers).allSatisfy(answer -> assertThat(desk.poll(answer)).isEmpty());
        assertThat(desk.get("/healthz").status()).isEqualTo(200);
        assertThat(desk.get("/readyz").status()).isEqualTo(200);
        assertThat(followersDesk.metrics()).containsEntry(LIVE, 1.0);

        quorum.releaseCommits();
        assertThat(Desk.samples(desk.finish(answers.get(0)).body())).containsEntry(LIVE, 2.0);
        assertThat(desk.finish(answers.get(2)).body()).contains("second");
    }

    @Test
    void aWriteThatIsUndoneIsInNoAnswerAndNoChart() {
        quorum.isolate(primary);
        client.send("SET job:2 undone");
        world.settle();
        List<Answer> answers = beginAll(desk);
        answers.forEach(desk::poll);

        world.advance(3000);

        assertTellOnlyOfTrouble(desk, answers);
        quorum.heal();
        world.advance(3000);
        List<JSONObject> history = Desk.objects(desk.get("/api/state").json(), "history");
        assertThat(history)
                .extracting(sample -> sample.optInt("live", -1))
                .containsOnly(1, -1)
                .startsWith(1)
                .endsWith(1);
        assertThat(history).extracting(sample -> sample.getLong("uptimeMillis")).isSorted();
    }

    @Test
    void aMemberThatIsCutOffDoesNotPassOldCountsForCurrent() {
        quorum.isolate(primary);
        quorum.elect(other);
        other.connect().run("DEL job:1");
        List<Answer> answers = beginAll(desk);
        assertThat(answers).allSatisfy(answer -> assertThat(desk.poll(answer)).isEmpty());
        world.advance(3000);
        assertTellOnlyOfTrouble(desk, answers);

        quorum.heal();
        world.advance(2000);
        quorum.isolate(follower);
        other.connect().run("SET job:3 third");
        answers = beginAll(followersDesk);
        assertThat(answers)
                .allSatisfy(answer -> assertThat(followersDesk.poll(answer)).isEmpty());
        world.advance(3000);
        assertTellOnlyOfTrouble(followersDesk, answers);
    }

    @Test
    void aFollowerCountsEveryAcknowledgedWrite() {
        client.run("SET job:2 second");
        assertThat(followersDesk.metrics()).containsEntry(LIVE, 2.0).containsEntry("lapse_is_primary", 0.0);
    }

    @Test
    void aLoadBalancerFollowsAHandover() {
        assertThat(desk.get("/readyz?role=primary")).isEqualTo(new Reply(200, "ready\n"));
        assertThat(desk.get("/readyz?role=replica")).isEqualTo(new Reply(503, "primary\n"));
        assertThat(followersDesk.get("/readyz?role=primary")).isEqualTo(new Reply(503, "replica\n"));

        client.send("QUORUM HANDOVER " + follower.address());
        world.advance(500);

        assertThat(desk.get("/readyz?role=primary").status()).isEqualTo(503);
        assertThat(desk.get("/readyz?role=replica").status()).isEqualTo(200);
        assertThat(followersDesk.get("/readyz?role=primary").status()).isEqualTo(200);
    }

    @Test
    void anOrdinaryServerHasARoleToo() {
        TestNode single = world.start();
        Desk replica = new Desk(world.start("--replicaof", "127.0.0.1", String.valueOf(single.port())));
        world.advance(7000);

        assertThat(new Desk(single).get("/readyz?role=primary").status()).isEqualTo(200);
        assertThat(replica.get("/readyz?role=primary")).isEqualTo(new Reply(503, "replica\n"));
        assertThat(replica.get("/readyz?role=replica").status()).isEqualTo(200);
        assertThat(replica.get("/readyz?role=leader")).isEqualTo(new Reply(400, "role must be primary or replica.\n"));
    }

    @Test
    void theMembersAreReportedOnceAndNotAsReplicas() {
        TestNode replica = world.start("--replicaof", "127.0.0.1", String.valueOf(primary.port()));
        String labels =
                "quorum=\"lapse\",quorum_id=\"" + quorum.standingOf(primary).quorumId() + "\"}";
        String ofOther = "{member=\"" + other.address() + "\"," + labels;
        world.advance(7000);
        assertThat(desk.metrics())
                .containsEntry("lapse_quorum_spare_members{" + labels, 1.0)
                .containsEntry("lapse_quorum_member_up" + ofOther, 1.0)
                .containsEntry("lapse_online_replicas", 1.0)
                .containsKey("lapse_replica_lag_bytes{replica=\"" + replica.address() + "\"}");
        assertThat(followersDesk.get("/metrics").body()).doesNotContain("lapse_link_");

        quorum.kill(other);
        world.advance(5000);

        Map<String, Double> metrics = desk.metrics();
        assertThat(metrics)
                .containsEntry("lapse_quorum_has_primary{" + labels, 1.0)
                .containsEntry("lapse_quorum_spare_members{" + labels, 0.0)
                .containsEntry("lapse_quorum_member_up" + ofOther, 0.0)
                .containsEntry("lapse_quorum_elections_total{" + labels, 1.0);
        assertThat(metrics.get("lapse_quorum_member_lag_entries" + ofOther)).isPositive();
        assertThat(metrics.get("lapse_quorum_commit_seconds_count{" + labels)).isPositive();
        JSONObject shown = followersDesk.get("/api/state").json().getJSONObject("quorum");
        assertThat(shown.getString("primary")).isEqualTo(primary.address());
        assertThat(Desk.objects(shown, "members"))
                .filteredOn(member -> !member.getBoolean("up"))
                .extracting(member -> member.getString("address"))
                .containsExactly(other.address());
    }

    @Test
    void aServerThatWaitsToBeAddedSaysSo() {
        Desk waiting = new Desk(quorum.startNewcomer());
        world.advance(2000);
        assertTellOnlyOfTrouble(waiting, beginAll(waiting));
    }

    private static List<Answer> beginAll(Desk at) {
        return OF_DATA.stream().map(path -> at.begin("127.0.0.1", path)).toList();
    }

    private static void assertTellOnlyOfTrouble(Desk at, List<Answer> answers) {
        assertThat(at.finish(answers.get(0)).body()).contains("lapse_ready 0").doesNotContain("live_keys{");
        JSONObject state = at.finish(answers.get(1)).json();
        assertThat(state.getJSONArray("databases")).isEmpty();
        assertThat(state.getJSONArray("history")).isEmpty();
        assertThat(at.finish(answers.get(2)))
                .isEqualTo(new Reply(503, "Cannot tell which jobs are running: " + state.getString("trouble") + ".\n"));
        assertThat(List.of("/readyz", "/readyz?role=primary", "/readyz?role=replica"))
                .allSatisfy(path -> assertThat(at.get(path)).isEqualTo(new Reply(503, "masterdown\n")));
    }
}
