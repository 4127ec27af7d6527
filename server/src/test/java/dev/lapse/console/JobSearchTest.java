package dev.lapse.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.ExpirySettings;
import dev.lapse.console.Desk.Reply;
import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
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
                .containsExactly(tuple("job:1", "ann", 29_000), tuple("job:2", "bob", -1), tuple("job:3", "f=v", -1));
    }

    /** Every tenth has no deadline, and every tenth shares one with a crowd that the index cannot step through. */
    @ParameterizedTest
    @ValueSource(ints = {0, 3000})
    void pagesShowEachKeyOnceInDeadlineOrderWhileTheTableGrows(int crowd) {
        Random random = new Random(crowd);
        Map<String, Integer> left = new HashMap<>();
        for (int n = 0; n < 995; n++) {
            int millis = n % 10 == 0 ? Integer.MAX_VALUE : n % 10 == 1 ? 5000 : 1 + random.nextInt(1 << n % 30);
            client.run("SET job:" + n + " owner" + (n % 10 == 0 ? "" : " PX " + millis));
            left.put("job:" + n, millis);
        }
        IntStream.range(0, crowd).forEach(n -> client.run("SET other:" + n + " v PX 5000"));
        List<String> seen = new ArrayList<>();
        for (int offset = 0; offset < 995; offset += 50) {
            JSONObject page = desk.get(JOBS + "&limit=50&offset=" + offset).json();
            assertThat(page.getBoolean("cut")).isEqualTo(offset < 950);
            seen.addAll(keysOf(page));
            client.run("DEBUG POPULATE 500 other" + offset);
        }
        assertThat(seen).hasSize(995).doesNotHaveDuplicates().isSortedAccordingTo(Comparator.comparing(left::get));
    }

    @Test
    void aWritableReplicaMergesItsOwnKeysWithItsPrimarys() {
        TestNode replica = world.start("--counted-prefixes", "job:", "--replica-read-only", "no");
        TestClient local = replica.connect();
        local.run("REPLICAOF 127.0.0.1 " + node.port());
        IntStream.range(0, 1200).forEach(n -> (n % 3 == 0 ? local : client).run("SET job:" + n + " w PX " + (1 + n)));
        assertThat(keysOf(new Desk(replica).get(JOBS + "&limit=200&offset=700").json()))
                .isEqualTo(IntStream.range(700, 900).mapToObj(n -> "job:" + n).toList());
    }

    @Test
    void aJobThatIsRenewedDuringASearchCountsOnce() {
        IntStream.range(0, 1000).forEach(n -> client.run("SET job:" + n + " w PX " + (1000 + n)));
        Answer search = desk.begin("127.0.0.1", JOBS + "&search=w");
        assertThat(search.step()).isNull();
        client.run("PEXPIRE job:0 9000");
        JSONObject page = desk.finish(search).json();
        assertThat(page.getInt("found")).isEqualTo(1000);
        assertThat(keysOf(page)).containsExactly("job:1");
    }

    @Test
    void aPrefixThatIsStillBeingCountedIsListedInOrder() {
        client.run("DEBUG POPULATE 5000 other", "SET lock:a w EX 9", "SET lock:b w EX 5");
        node.engine().config().set(ExpirySettings.COUNTED_PREFIXES, List.of(Bytes.of("lock:")));
        assertThat(keysOf(desk.get("/api/jobs?limit=5").json())).containsExactly("lock:b", "lock:a");
    }

    @Test
    void withinAgreesWithTheTile() {
        client.run("SET job:1 w PX 59999", "SET job:2 w PX 60000", "SET job:3 w");
        assertThat(keysOf(desk.get(JOBS + "&limit=5&within=60").json())).containsExactly("job:1");
        assertThat(desk.metrics()).containsEntry("lapse_expiring_keys{db=\"0\",within=\"1m\"}", 1.0);
    }

    @Test
    void aKeyIsFoundWholeAsItIsStoredAndAsItIsShown() {
        client.callWords("SET", "job:a\\b", "w", "EX", "90");
        client.callWords("SET", "job:a\\bc", "w", "EX", "9");
        client.callWords("SET", "job:long", "x".repeat(1000) + "needle");
        assertThat(search("job:a%5Cb")).containsExactly("job:a\\\\b", "job:a\\\\bc");
        assertThat(search("%C2%A0job:a%5C%5Cb%09")).containsExactly("job:a\\\\b", "job:a\\\\bc");
        assertThat(search("needle")).containsExactly("job:long");
    }

    @Test
    void aDeadFieldIsNoOwner() {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0", "HSET job:1 gone a here b", "HPEXPIRE job:1 5 FIELDS 1 gone");
        world.advance(10);
        assertThat(desk.get(JOBS).body()).contains("\"owner\":\"here=b\"");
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
    void theFirstPageOfManyTakesAStepOrTwoAndASearchStopsCounting() {
        client.run("DEBUG POPULATE 30000 job");
        assertThat(desk.get(JOBS + "&limit=10").json().getInt("steps")).isEqualTo(2);
        JSONObject search = desk.get(JOBS + "&limit=10&search=value").json();
        assertThat(search.toMap()).containsEntry("found", JobSearch.MAX_COUNTED).containsEntry("cut", true);
        assertThat(search.getInt("steps")).isBetween(30, 60);

        IntStream.range(0, 5000).forEach(n -> client.run("PEXPIRE job:" + n + " " + (1 + n)));
        assertThat(desk.get(JOBS + "&limit=10").json().getInt("steps")).isEqualTo(1);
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
                    .containsExactlyElementsOf(IntStream.range(first, 150)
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
        assertThat(desk.finish(search).json().getInt("found")).isZero();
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
        assertThat(desk.get(JOBS + "&offset=100001").status()).isEqualTo(400);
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
