package dev.lapse.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.ColorScheme;
import dev.lapse.Lapse;
import dev.lapse.embed.Link;
import dev.lapse.testing.Programs;
import dev.lapse.testing.SkippingClock;
import dev.lapse.testing.TestQuorum;
import dev.lapse.testing.World;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.params.SetParams;

class DashboardTest extends BrowserTest {
    @Test
    void showsThePresentAndThePastAndKeepsUp() {
        served.client.sendCommand(() -> "DEBUG".getBytes(UTF_8), "SET-ACTIVE-EXPIRE", "0");
        lock("job:1", "worker-1", 7200);
        lock("job:2", "worker-2", 600);
        lock("job:3", "worker-3", 50);
        lock("other", "v", 600);
        served.clock.skip(Duration.ofSeconds(1));
        open(new Browser.NewContextOptions(), "#prefix=job:");
        assertThat(page.locator(".tile p")).hasText(new String[] {"3", "0", "1", "2"});
        assertThat(page.locator("#job-rows .owner")).hasText(new String[] {"worker-3", "worker-2", "worker-1"});
        assertThat(page.locator("#job-rows .left").last()).containsText(" h ");

        served.clock.skip(Duration.ofSeconds(55));
        assertThat(page.locator("#keys-chart .legend b")).hasText(new String[] {"2", "1"});
        assertThat(page.locator(KEYS)).hasText(new String[] {"job:2", "job:1"});

        page.getByText("All keys").first().click();
        assertThat(page.locator("#live")).hasText("3");
        page.reload();
        assertThat(page.locator("#ghosts")).hasText("1");
        page.locator("#keys-chart .u-over").hover(new Locator.HoverOptions().setPosition(5, 50));
        assertThat(page.locator("#keys-chart .legend .ghost")).hasText("Ghosts 0");
    }

    @Test
    void anyBytesStayTextAndFitAPhoneInLightAndDark() {
        String markup = "<img src=x onerror=alert(1)>";
        served.client.configSet("counted-prefixes", "<b>&#");
        served.client.set(("<b>&#" + markup).getBytes(UTF_8), new byte[] {'<', 'i', '>', 0, (byte) 0xff});
        lock("<b>&#任务", "w".repeat(5000), 600);
        open(new Browser.NewContextOptions().setViewportSize(360, 740).setColorScheme(ColorScheme.DARK), "");
        page.locator("#prefixes button").nth(1).click();
        assertThat(page.locator("#live-note")).hasText("under <b>&#");
        assertThat(page.locator(KEYS)).hasText(new String[] {"<b>&#任务", "<b>&#" + markup});
        assertThat(page.locator("#job-rows .owner")).hasText(new String[] {"w".repeat(256) + "…", "<i>\\x00\\xff"});
        assertThat(page.locator("main img, main i")).hasCount(0);
        Assertions.assertThat(page.evaluate("document.documentElement.scrollWidth"))
                .isEqualTo(360);

        assertThat(page.locator("body")).hasCSS("background-color", "rgb(13, 16, 21)");
        page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(ColorScheme.LIGHT));
        assertThat(page.locator("body")).hasCSS("background-color", "rgb(245, 246, 248)");
    }

    @Test
    void saysHowToCountAPrefixAndThenShowsAUserItsOwnKeys() {
        served.client.configSet("counted-prefixes", "");
        served.client.aclSetUser("mail", "on", ">pw", "~job:mail:*", "+@read", "+info");
        served.client.configSet("requirepass", "other");
        lock("job:mail:1", "a", 600);
        lock("job:pay:2", "b", 600);
        open(new Browser.NewContextOptions().setHttpCredentials("mail", "pw"), "");
        assertThat(page.locator("#no-prefix")).isVisible();
        assertThat(page.locator("#no-prefix pre")).hasText("CONFIG SET counted-prefixes \"job:\"");
        served.client.configSet("counted-prefixes", "job:");
        assertThat(page.locator(KEYS)).hasText(new String[] {"job:mail:1"});
        assertThat(page.locator("#no-prefix")).isHidden();
    }

    @Test
    void warnsWhenTheLinkIsDownAndWhenTheServerIsGone() {
        try (Lapse primary =
                Lapse.builder().set("repl-diskless-sync-delay", "0").start()) {
            served.clock.skip(Duration.ofMillis(30_500));
            served.client.replicaof("127.0.0.1", primary.port());
            open(new Browser.NewContextOptions(), "");
            assertThat(page.locator("#node")).containsText("Replica of 127.0.0.1:" + primary.port());
            assertThat(page.locator("#node .state")).hasText("Up");
            assertThat(page.locator("#warnings")).containsText("The clocks differ by 30 s.");
            assertThat(page.locator("#freshness")).hasText("Live");
        }
        assertThat(page.locator("#warnings")).containsText("These figures are stale. The link to the primary");
        assertThat(page.locator("#freshness")).hasText("Stale");
        served.server.close();
        assertThat(page.locator("#warnings")).containsText("The server does not answer.");
    }

    @Test
    void aStalledLinkIsStaleAndTheWarningStaysInView() throws Exception {
        try (Served primary = new Served(served.clock, Programs.freePort());
                Link link = Link.to(new InetSocketAddress(InetAddress.getLoopbackAddress(), primary.server.port()))) {
            primary.client.set("job:1", "worker", SetParams.setParams().ex(100));
            served.client.replicaof("127.0.0.1", link.port());
            open(new Browser.NewContextOptions().setViewportSize(360, 740), "");
            assertThat(page.locator(KEYS)).hasText(new String[] {"job:1"});
            assertThat(page.locator("#freshness")).hasText("Live");

            link.hold();
            primary.client.expire("job:1", 1000);
            served.client.configSet("repl-timeout", "600");
            primary.client.configSet("repl-timeout", "600");
            served.clock.skip(Duration.ofSeconds(100));
            assertThat(page.locator("#freshness")).hasText("Stale");
            assertThat(page.locator("#node .state")).hasText("Up, but behind");
            assertThat(page.locator("#jobs-message")).containsText("cannot tell which jobs are running");
            page.locator("footer").scrollIntoViewIfNeeded();
            assertThat(page.locator("#freshness")).not().isInViewport();
            assertThat(page.locator(".warning.bad")).isInViewport();
            assertThat(page.locator(".warning.bad")).containsText("ago: the primary does not answer.");

            link.release();
            assertThat(page.locator("#freshness")).hasText("Live");
            assertThat(page.locator(KEYS)).hasText(new String[] {"job:1"});

            primary.client.configSet("requirepass", "secret");
            link.cut();
            assertThat(page.locator(".warning.bad")).containsText("has been down");
            link.release();
            assertThat(page.locator(".warning.bad")).containsText("NOAUTH");
        }
    }

    @Test
    void aNewPasswordGetsARequestToLogInThatOutlastsRetries() {
        lock("job:1", "a", 600);
        open(new Browser.NewContextOptions().setHttpCredentials("default", "secret"), "");
        assertThat(page.locator(KEYS)).hasCount(1);
        served.client.configSet("requirepass", "secret");
        assertThat(page.locator("#warnings")).containsText("The server asks you to log in.");
        page.focus(".log-in");
        for (int retry = 0; retry < 2; retry++) {
            Assertions.assertThat(
                            page.waitForResponse("**/api/state*", () -> {}).status())
                    .isEqualTo(401);
        }
        assertThat(page.locator(".log-in")).isFocused();

        page.keyboard().press("Enter");
        assertThat(page.locator("#freshness")).hasText("Live");
        lock("job:2", "b", 700);
        assertThat(page.locator(KEYS)).hasCount(2);
    }

    @Test
    void whatARestartedNodeCountedWhileLoadingIsAGap() {
        lock("job:1", "a", 600);
        open("#minutes=1");
        Locator charted = page.locator("#keys-chart .legend .live");
        assertThat(charted).hasText("Live 1");

        served.close();
        served = new Served(new SkippingClock(), served.httpPort);
        served.setLoading(true);
        assertThat(page.locator("#warnings")).containsText("The server is loading its data.");
        assertThat(charted).hasText("Live –");
        page.waitForResponse(
                state -> state.url().contains("api/state") && state.text().contains("\"history\":[{"), () -> {});
        served.setLoading(false);
        lock("job:1", "a", 600);
        assertThat(charted).hasText("Live 1");
        page.locator("#keys-chart .u-over").hover(new Locator.HoverOptions().setPosition(5, 50));
        assertThat(charted).hasText("Live –");
    }

    @Test
    void saysWhatIsUnknownInTheAddressAndWhatLooksLikeAPattern() {
        lock("job:1", "a", 600);
        open("#db=99&prefix=jbo:&page=40");
        assertThat(page.locator(".warning strong"))
                .hasText(new String[] {"There is no database 99.", "The prefix jbo: is not counted."});
        assertThat(page.locator("#page")).hasText("Page 1 · 1 running");
        assertThat(page.locator("#freshness")).hasText("Live");

        lock("[a]1", "a", 600);
        served.client.configSet("counted-prefixes", "app:*:lock [a]");
        open("");
        assertThat(page.locator(".warning")).hasCount(1);
        assertThat(page.locator(".warning")).containsText("app:*:lock looks like a pattern");
        assertThat(page.locator(".warning")).containsText("Try app: in its place.");
    }

    @Test
    void showsTheMembersOfAQuorumAndNoFiguresOnceItIsCutOff() {
        try (World world = new World()) {
            TestQuorum quorum = world.startQuorum(3, "--counted-prefixes", "job:");
            Desk desk = new Desk(quorum.primary());
            world.advance(100);
            quorum.primary().connect().run("SET job:1 worker-1 EX 600");
            quorum.kill(quorum.followers().get(1));
            world.advance(5000);
            openThrough(desk);
            assertThat(page.locator("#member-rows td:nth-child(2)"))
                    .hasText(new String[] {"Primary", "Follower", "Follower"});
            assertThat(page.locator("#member-rows .state")).containsText(new String[] {"Up", "Up", "Silent for"});
            assertThat(page.locator("#warnings")).containsText("Writes stop if one more member is lost.");
            assertThat(page.locator(OWNERS)).hasText("worker-1");

            quorum.kill(quorum.followers().get(0));
            world.advance(5000);
            assertThat(page.locator("#warnings")).containsText("cannot reach a majority");
            assertThat(page.locator(".tile p")).hasText(new String[] {"–", "–", "–", "–"});
            assertThat(page.locator("#keys-chart .legend b")).hasText(new String[] {"–", "–"});
            assertThat(page.locator("#job-rows tr, #count-rows tr")).hasCount(0);
        }
    }

    @Test
    void showsTheSumsOfAClusterAndThatTheyAreIncompleteWithoutAShard() {
        try (TwoShards shards = new TwoShards()) {
            openThrough(new Desk(shards.first));
            assertThat(page.locator("#shard-heads th:last-child")).hasText("job:");
            assertThat(page.locator("#shard-rows .state")).hasText(new String[] {"1 of 1 up", "1 of 1 up"});
            assertThat(page.locator("#shard-sums td"))
                    .hasText(new String[] {"Cluster", "2 shards", "16,384", "4", "3"});

            shards.second.stop();
            shards.world.advance(5000);
            assertThat(page.locator("#shard-sums td"))
                    .hasText(new String[] {"Cluster", "Incomplete", "16,384", "at least 1", "at least 1"});
            assertThat(page.locator("#warnings")).containsText(shards.second.address() + " does not answer");
        }
    }

    /** The page comes from the server, and its figures from a member on the modelled log. */
    private void openThrough(Desk desk) {
        prepare(new Browser.NewContextOptions());
        page.route("**/api/*", route -> {
            Desk.Reply reply =
                    desk.get(route.request().url().substring(served.address().length() - 1));
            route.fulfill(new Route.FulfillOptions().setStatus(reply.status()).setBody(reply.body()));
        });
        page.navigate(served.address());
    }
}
