package dev.lapse.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.lapse.console.Desk.Reply;
import dev.lapse.testing.NodeTest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.json.JSONObject;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobSearchTest extends NodeTest {
    private static final String JOBS = "/api/jobs?prefix=job:";

    private final Desk desk = new Desk(node);

    @BeforeEach
    void countJobs() {
        client.run("CONFIG SET counted-prefixes job:");
    }

    @Test
    void listsLiveKeysWithOwnerAndTimeLeft() {
        client.run("SET job:1 ann EX 30", "SET job:2 bob", "HSET job:3 f v", "SET job:4 dead PX 5", "SET other x");
        world.jump(1000);
        assertThat(Desk.objects(desk.get(JOBS + "&limit=10").json(), "jobs"))
                .extracting(job -> job.get("key"), job -> job.optString("owner"), job -> job.get("leftMillis"))
                .containsExactlyInAnyOrder(
                        tuple("job:1", "ann", 29_000), tuple("job:2", "bob", -1), tuple("job:3", "", -1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " EX 30"})
    void pagesAreFullAndShowEachKeyOnceWhileTheTableGrows(String deadline) {
        IntStream.range(0, 95).forEach(n -> client.run("SET job:" + n + " owner" + deadline));
        List<String> seen = new ArrayList<>();
        long cursor = 0;
        do {
            JSONObject page = desk.get(JOBS + "&limit=10&cursor=" + cursor).json();
            cursor = page.getLong("cursor");
            assertThat(keysOf(page)).hasSize(cursor == 0 ? 5 : 10);
            seen.addAll(keysOf(page));
            client.run("DEBUG POPULATE 1000 other" + seen.size());
        } while (cursor != 0);
        assertThat(seen)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 95).mapToObj(n -> "job:" + n).toList());
    }

    @Test
    void searchesKeysAndOwnersAsShownInEitherCase() {
        client.callWords("SET", "job:Éclair".getBytes(UTF_8), "a");
        client.run("SET job:2 Worker-7", "SET job:* c");
        client.callWords("SET", "job:4", new byte[] {(byte) 0xff});
        assertThat(search("%C3%A9CL")).containsExactly("job:Éclair");
        assertThat(search("worker-7")).containsExactly("job:2");
        assertThat(search("*")).containsExactly("job:*");
        assertThat(search("%5Cxff")).containsExactly("job:4");
    }

    @Test
    void aRequestLooksAtABoundedNumberOfKeysInSmallSteps() {
        int keysPerRequest = JobSearch.KEYS_PER_STEP * JobSearch.MAX_STEPS;
        client.run("DEBUG POPULATE " + keysPerRequest * 3 / 2 + " other", "SET job:1 a");
        Answer search = desk.begin("127.0.0.1", JOBS + "&search=nothing");
        for (int step = 1; step < JobSearch.MAX_STEPS; step++) {
            assertThat(search.step()).isNull();
        }
        JSONObject first = desk.finish(search).json();
        assertThat(first.getDouble("progress")).isBetween(0.6, 0.75);
        assertThat(desk.get(JOBS + "&search=nothing&cursor=" + first.get("cursor"))
                        .json()
                        .getLong("cursor"))
                .isZero();
    }

    @Test
    void aPrefixWithNoLiveKeyTakesNoWalk() {
        client.run("DEBUG POPULATE 5000 other");
        assertThat(desk.begin("127.0.0.1", JOBS).step()).isNotNull();
    }

    @Test
    void aFewLocksAmongManyKeysAreFoundInOneStepAtEveryInstant() {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0", "DEBUG POPULATE 5000 other");
        IntStream.range(0, 150).forEach(n -> client.run("SET job:" + n + " w PX " + (1 + n * n)));
        IntStream.range(0, 1500).forEach(n -> client.run("PEXPIRE other:" + n + " " + (1 + n * 11)));
        for (int first = 0; first <= 150; first++) {
            assertThat(desk.begin("127.0.0.1", JOBS).step()).isNotNull();
            assertThat(keysOf(desk.get(JOBS + "&limit=200").json()))
                    .containsExactlyInAnyOrderElementsOf(IntStream.range(first, 150)
                            .mapToObj(n -> "job:" + n)
                            .toList());
            world.jump(1 + first * first + 1 - (node.clock().millis() - NOW));
        }
    }

    @Test
    void aLockThatSharesItsDeadlineWithACrowdIsStillFound() {
        client.run("SET job:1 w EX 30");
        IntStream.range(0, 5000).forEach(n -> client.run("SET other:" + n + " v EX 30"));
        assertThat(desk.begin("127.0.0.1", JOBS).step()).isNull();
        assertThat(search("")).containsExactly("job:1");
    }

    @Test
    void survivesAFlushBetweenSteps() {
        client.run("DEBUG POPULATE 5000 job");
        Answer search = desk.begin("127.0.0.1", JOBS + "&search=nothing");
        assertThat(search.step()).isNull();
        client.run("FLUSHALL", "SET job:1 a");
        assertThat(desk.finish(search).json().getLong("cursor")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"exact", "redis-7.4", "redis-3.0"})
    void lookingRemovesNothingAndCountsAsNoRead(String mode) {
        client.run("CONFIG SET expiry-mode " + mode, "DEBUG SET-ACTIVE-EXPIRE 0", "SET job:1 a PX 5", "SET job:2 b");
        world.advance(10);
        assertThat(effectsOf(() -> assertThat(search("")).containsExactly("job:2")))
                .isEmpty();
        assertThat(client.info()).containsEntry("ghost_keys", "1").containsEntry("keyspace_hits", "0");
    }

    @Test
    void namesWhatIsWrongWithARequest() {
        assertThat(desk.get("/api/jobs?prefix=j"))
                .isEqualTo(new Reply(404, "The prefix is not in counted-prefixes.\n"));
        assertThat(desk.get(JOBS + "&db=16")).isEqualTo(new Reply(400, "db must be a whole number from 0 to 15.\n"));
        assertThat(desk.get(JOBS + "&limit=201").body()).contains("limit", "1 to 200");
        assertThat(desk.get(JOBS + "&cursor=x").status()).isEqualTo(400);
        assertThat(desk.get(JOBS + "&search=%zz").body()).contains("percent escape");
    }

    private List<String> search(String encoded) {
        return keysOf(desk.get(JOBS + "&limit=10&search=" + encoded).json());
    }

    static List<String> keysOf(JSONObject page) {
        return Desk.objects(page, "jobs").stream()
                .map(job -> job.getString("key"))
                .toList();
    }
}
