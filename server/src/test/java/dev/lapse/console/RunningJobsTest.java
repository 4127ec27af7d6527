package dev.lapse.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.params.SetParams;

class RunningJobsTest extends BrowserTest {
    private static final String FAMILY = "👨\u200d👩\u200d👧";

    /** A job with a higher number has longer left. */
    private void startJobs(int count) {
        try (Pipeline pipeline = served.client.pipelined()) {
            for (int job = 0; job < count; job++) {
                pipeline.set(
                        "job:" + job,
                        job % 2 == 0 ? "even-worker" : "odd-worker",
                        SetParams.setParams().ex(7200 + 10L * job));
            }
        }
    }

    private static String[] tenJobs(int first, int step) {
        return IntStream.range(0, 10).mapToObj(n -> "job:" + (first + step * n)).toArray(String[]::new);
    }

    private void expectKeys(String... keys) {
        assertThat(page.locator(KEYS)).hasText(keys);
    }

    @Test
    void theSoonestComeFirstAndTheTileLeadsToThem() {
        startJobs(5000);
        served.client.expire("job:4810", 57);
        served.client.expire("job:330", 58);
        served.client.expire("job:2150", 59);
        lock("other", "v", 59);
        open("");
        expectKeys("job:4810", "job:330", "job:2150", "job:0", "job:1", "job:2", "job:3", "job:4", "job:5", "job:6");
        assertThat(page.locator("#page")).hasText("Page 1 · 5,000 running");

        page.click("#next");
        page.getByText("Expire in a minute").click();
        expectKeys("job:4810", "job:330", "job:2150");
        assertThat(page.locator("#job-rows")).isInViewport();
        assertThat(page.locator("#page")).hasText("Page 1 · 3 due · 1 more outside the counted prefixes");
        page.click("#within");
        assertThat(page.locator(KEYS)).hasCount(10);
    }

    @Test
    void anAddressThatIsPassedOnShowsTheSameRows() {
        startJobs(50);
        open("");
        page.fill("#search", "ODD");
        assertThat(page.locator("#page")).hasText("Page 1 · 25 matches");
        page.click("#next");
        expectKeys(tenJobs(21, 2));

        open(page.url().substring(served.address().length()));
        expectKeys(tenJobs(21, 2));
        assertThat(page.locator("#search")).hasValue("ODD");
        page.click("#previous");
        expectKeys(tenJobs(1, 2));
        page.goBack();
        expectKeys(tenJobs(21, 2));
    }

    @Test
    void aRedissonLockShowsItsHolderAndIsFoundByIt() {
        Config config = new Config();
        config.useSingleServer()
                .setAddress("redis://127.0.0.1:" + served.server.port())
                .setTimeout(30_000)
                .setConnectionMinimumIdleSize(1);
        RedissonClient redisson = Redisson.create(config);
        try {
            redisson.getLock("job:report").lockAsync(7).toCompletableFuture().join();
            redisson.getReadWriteLock("job:index")
                    .writeLock()
                    .lockAsync(8)
                    .toCompletableFuture()
                    .join();
            lock("job:plain", "worker", 600);
            open("");
            assertThat(page.locator(OWNERS))
                    .hasText(new String[] {redisson.getId() + ":7", redisson.getId() + ":8:write", "worker"});
            page.fill("#search", redisson.getId() + ":7");
            expectKeys("job:report");
        } finally {
            redisson.shutdown();
        }
    }

    /** The page's clock is the test's, and the pause keeps its requests waiting. It gives up on one after 5 seconds. */
    @ParameterizedTest
    @CsvSource({"3100, **/api/jobs*, 1, Live", "35000, **/api/**, 2, Offline"})
    void theListIsRightWithinTwoSecondsOfAPause(long pauseMillis, String held, int requests, String freshness) {
        lock("job:before", "a", 600);
        prepare(new Browser.NewContextOptions());
        page.clock().install();
        page.navigate(served.address());
        expectKeys("job:before");
        List<Route> waiting = new ArrayList<>();
        page.route(held, waiting::add);
        page.waitForCondition(() -> waiting.size() == requests);
        page.clock().pauseAt(((Number) page.evaluate("Date.now()")).longValue() + pauseMillis);
        assertThat(page.locator("#freshness")).hasText(freshness);
        assertThat(page.locator("#as-of")).containsText("as of");

        lock("job:during", "b", 700);
        page.unrouteAll();
        page.clock().runFor(1000);
        expectKeys("job:before", "job:during");
        served.client.del("job:before");
        page.clock().runFor(1000);
        expectKeys("job:during");
    }

    @Test
    void allKeysHasTheJobsOfEveryCountedPrefixOnce() {
        served.client.configSet("counted-prefixes", "session: job: job:1");
        startJobs(30);
        open("");
        expectKeys(tenJobs(0, 1));
        lock("session:a", "ann", 600);
        lock("uncounted", "v", 500);
        assertThat(page.locator(KEYS).first()).hasText("session:a");
        assertThat(page.locator("#page")).hasText("Page 1 · 31 running");

        page.locator("#prefixes button").nth(1).click();
        expectKeys("session:a");
    }

    @Test
    void aSearchFindsWhatIsTypedOrPastedWithTheExactKeyFirst() {
        startJobs(15);
        served.client.expire("job:1", 90_000);
        lock("job:path", "CORP\\ann", 600);
        lock("job:" + FAMILY, "a", 600);
        open("");
        page.fill("#search", " job:1 ");
        expectKeys("job:1", "job:10", "job:11", "job:12", "job:13", "job:14");
        assertThat(page.locator("#page")).hasText("Page 1 · 6 matches");
        page.fill("#search", "corp\\ann");
        expectKeys("job:path");
        page.fill("#search", FAMILY);
        expectKeys("job:" + FAMILY);
        assertThat(page.locator("#page")).hasText("Page 1 · 1 match");
        page.fill("#search", "nobody");
        assertThat(page.locator("#jobs-message")).hasText("No job matches the search.");
    }

    @Test
    void enterOnNextTurnsAPageEachTimeAndKeepsTheFocus() {
        startJobs(73);
        open("");
        expectKeys(tenJobs(0, 1));
        page.focus("#next");
        for (int turn = 0; turn < 6; turn++) {
            page.keyboard().press("Enter");
        }
        expectKeys(tenJobs(60, 1));
        assertThat(page.locator("#page")).hasText("Page 7 · 73 running");

        for (int turn = 0; turn < 3; turn++) {
            page.keyboard().press("Enter");
        }
        expectKeys("job:70", "job:71", "job:72");
        assertThat(page.locator("#page")).hasText("Page 8 · 73 running");
        assertThat(page.locator("#next")).isDisabled();
        assertThat(page.locator("#next")).isFocused();
    }

    @Test
    void aLongValueTakesOneLineAndEndsInAWholeCharacter() {
        lock("job:1", "short", 600);
        lock("job:2", "x" + FAMILY.repeat(100), 700);
        lock("job:3", "word ".repeat(1000), 800);
        lock("job:4", "short", 900);
        for (int width : List.of(1280, 360)) {
            open(new Browser.NewContextOptions().setViewportSize(width, 740), "");
            assertThat(page.locator(OWNERS).nth(1)).hasText("x" + FAMILY.repeat(14) + "…");
            double usual = page.locator("#job-rows tr").first().boundingBox().height;
            Assertions.assertThat(page.locator("#job-rows tr").all())
                    .allSatisfy(row ->
                            Assertions.assertThat(row.boundingBox().height).isLessThan(usual + 5));
        }
    }
}
