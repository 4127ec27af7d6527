package dev.lapse.console;

import static dev.lapse.console.Desk.basic;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.console.Desk.Reply;
import dev.lapse.testing.NodeTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AccessTest extends NodeTest {
    private static final String JOBS = "/api/jobs?prefix=job:&limit=10";

    private final Desk desk = new Desk(node);

    @BeforeEach
    void startJobs() {
        client.run("CONFIG SET counted-prefixes job:", "SET job:mail:1 a", "SET job:pay:2 secret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/", "/dashboard.js", "/metrics", "/api/state", JOBS})
    void everythingButTheHealthChecksNeedsThePassword(String target) {
        client.callWords("CONFIG", "SET", "requirepass", "pä:ss".getBytes(UTF_8));
        assertThat(desk.get(target).status()).isEqualTo(401);
        assertThat(desk.get(target, basic("default:wrong")).status()).isEqualTo(401);
        assertThat(desk.get(target, basic("default:pä:ss")).status()).isEqualTo(200);
        assertThat(desk.get(target, basic(":pä:ss")).status()).isEqualTo(200);
        assertThat(desk.get("/healthz").status()).isEqualTo(200);
        assertThat(desk.get("/readyz").status()).isEqualTo(200);
    }

    @Test
    void aWrongPasswordIsLoggedWithoutItself() {
        client.run("CONFIG SET requirepass right");
        desk.get("/", basic("default:hunter2"));
        assertThat(client.call("ACL LOG").toString())
                .contains("auth", "addr=127.0.0.1:50000")
                .doesNotContain("hunter2");
    }

    @Test
    void malformedCredentialsAreRefused() {
        assertThat(desk.get("/", "Authorization: Basic !").status()).isEqualTo(400);
        assertThat(desk.get("/", basic("no colon")).status()).isEqualTo(401);
    }

    @Test
    void aUserSeesAndSearchesOnlyTheKeysThatItMayRead() {
        client.run("ACL SETUSER mail on >pw %R~job:mail:* %W~job:pay:* +@all");
        assertThat(JobSearchTest.keysOf(desk.get(JOBS, basic("mail:pw")).json()))
                .containsExactly("job:mail:1");
        assertThat(JobSearchTest.keysOf(
                        desk.get(JOBS + "&search=secret", basic("mail:pw")).json()))
                .isEmpty();
        assertThat(desk.get(JOBS + "&search=job:pay:2", basic("mail:pw")).json().get("found"))
                .isEqualTo(0);
        client.run("ACL SETUSER mail -get");
        assertThat(JobSearchTest.keysOf(desk.get(JOBS, basic("mail:pw")).json()))
                .isEmpty();
        client.run("ACL SETUSER mail off");
        assertThat(desk.get(JOBS, basic("mail:pw")).status()).isEqualTo(401);
    }

    @Test
    void theFieldsOfAHashAreOnlyForAUserThatMayReadThem() {
        client.run("FLUSHALL", "HSET job:1 owner secret", "ACL SETUSER u on >pw ~* +@all -hgetall");
        assertThat(desk.get(JOBS, basic("u:pw")).body()).contains("job:1").doesNotContain("secret");
        assertThat(desk.get(JOBS + "&search=secret", basic("u:pw")).json().get("found"))
                .isEqualTo(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"INFO", "KEYCOUNT", "SCAN", "SELECT"})
    void listingNamesTheCommandThatIsMissing(String command) {
        client.run("ACL SETUSER u on >pw ~* +@all -" + command);
        assertThat(desk.get(JOBS + "&db=1", basic("u:pw")))
                .isEqualTo(new Reply(403, "User u may not run " + command + ".\n"));
    }

    @Test
    void prefixesAreHiddenFromAUserThatMayNotCountThem() {
        client.run("ACL SETUSER u on >pw +info");
        world.advance(1000);
        assertThat(desk.get("/metrics", basic("u:pw")).body())
                .contains("lapse_live_keys")
                .doesNotContain("job:");
        client.run("SET other v");
        world.advance(1000);
        String state =
                desk.get("/api/state?prefix=job:&after=1000", basic("u:pw")).body();
        assertThat(state).contains("\"live\":3").doesNotContain("job:", "\"live\":2");
        client.run("ACL SETUSER u +keycount");
        assertThat(desk.metrics(basic("u:pw"))).containsKey("lapse_prefix_live_keys{db=\"0\",prefix=\"job:\"}");
    }

    @Test
    void aDefaultUserWithoutRightsIsAskedToLogIn() {
        client.run("ACL SETUSER default -info");
        assertThat(desk.get("/").status()).isEqualTo(401);
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1:8379, 200",
        "192.0.2.7, 200",
        "[::1]:8379, 200",
        "[::1], 200",
        "LocalHost:8379, 200",
        "cache.example:8379, 200",
        "rebound.example:8379, 403",
        "localhost.rebound.example, 403",
        "127.0.0.1.rebound.example, 403",
        "sub.cache.example, 403"
    })
    void onlyTheHealthChecksAnswerToAnyName(String host, int status) {
        client.run("CONFIG SET http-allowed-hosts 'other.example Cache.Example'");
        assertThat(desk.get("/metrics", "Host: " + host).status()).isEqualTo(status);
        assertThat(desk.get("/healthz", "Host: " + host)).isEqualTo(new Reply(200, "ok\n"));
        assertThat(desk.get("/readyz", "Host: " + host)).isEqualTo(new Reply(200, "ready\n"));
        assertThat(desk.get("/healthz/../metrics", "Host: " + host).status()).isEqualTo(status == 200 ? 404 : 403);
    }

    @Test
    void anotherSiteMayLinkToThePageAndAskForNothing() {
        assertThat(desk.get("/", "Sec-Fetch-Site: cross-site").status()).isEqualTo(200);
        assertThat(desk.get(JOBS, "Sec-Fetch-Site: cross-site").status()).isEqualTo(403);
        assertThat(desk.get("/api/state", "Sec-Fetch-Site: same-site").status()).isEqualTo(403);
        assertThat(desk.get("/api/state", "Sec-Fetch-Site: same-origin").status())
                .isEqualTo(200);
    }

    @Test
    void protectedModeKeepsOtherMachinesOutUntilThereIsAPassword() {
        assertThat(desk.finish(desk.begin("192.0.2.7", "/metrics")).body()).contains("protected mode");
        client.run("CONFIG SET requirepass pw");
        assertThat(desk.finish(desk.begin("192.0.2.7", "/metrics", basic(":pw")))
                        .status())
                .isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/../version.txt", "/Console.class", "/index.html", "//dev/lapse/version.txt", "/%zz"})
    void servesNoOtherFile(String target) {
        assertThat(desk.get(target).status()).isEqualTo(404);
    }
}
