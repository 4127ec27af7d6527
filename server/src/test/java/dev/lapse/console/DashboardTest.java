package dev.lapse.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.ColorScheme;
import dev.lapse.Lapse;
import dev.lapse.testing.Programs;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import redis.clients.jedis.params.SetParams;

/** The page in the Chromium that is on the PATH. Each test also fails on a script error or an outside request. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DashboardTest {
    private static final String KEYS = "#job-rows td:first-child";

    @AutoClose
    private Playwright playwright;

    private Browser browser;
    private Served served;
    private Page page;
    private List<String> faults;

    @BeforeAll
    void launch() {
        Path chromium = Programs.require("chromium");
        playwright = Playwright.create(
                new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
        // No name resolves, so the browser's own services reach nobody either.
        List<String> flags = List.of("--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        browser = playwright
                .chromium()
                .launch(new BrowserType.LaunchOptions()
                        .setExecutablePath(chromium)
                        .setArgs(flags));
        PlaywrightAssertions.setDefaultAssertionTimeout(20_000);
    }

    @BeforeEach
    void serve() {
        served = new Served("--counted-prefixes", "job:");
        faults = new ArrayList<>();
    }

    @AfterEach
    void checkForFaults() {
        served.close();
        page.context().close();
        Assertions.assertThat(faults).isEmpty();
    }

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
        assertThat(page.locator("#job-rows .owner")).hasText(new String[] {"worker-1", "worker-2", "worker-3"});
        assertThat(page.locator("#job-rows .left").first()).containsText(" h ");

        served.clock.skip(Duration.ofSeconds(55));
        assertThat(page.locator("#keys-chart .legend b")).hasText(new String[] {"2", "1"});
        assertThat(page.locator(KEYS)).hasText(new String[] {"job:1", "job:2"});

        page.getByText("All keys").first().click();
        assertThat(page.locator("#live")).hasText("3");
        page.reload();
        assertThat(page.locator("#ghosts")).hasText("1");
        page.locator("#keys-chart .u-over").hover(new Locator.HoverOptions().setPosition(5, 50));
        assertThat(page.locator("#keys-chart .legend .ghost")).hasText("Ghosts 0");
    }

    @Test
    void pagesAndSearches() {
        for (int job = 100; job < 113; job++) {
            lock("job:" + job, "worker-" + job, 600);
        }
        open(new Browser.NewContextOptions(), "");
        assertThat(page.locator(KEYS)).hasCount(10);
        List<String> seen = new ArrayList<>(page.locator(KEYS).allTextContents());
        page.click("#next");
        assertThat(page.locator(KEYS)).hasCount(3);
        assertThat(page.locator("#page")).hasText("Page 2 · 13 running");
        assertThat(page.locator("#next")).isDisabled();
        seen.addAll(page.locator(KEYS).allTextContents());
        Assertions.assertThat(seen).doesNotHaveDuplicates();

        page.fill("#search", "WORKER-107");
        assertThat(page.locator(KEYS)).hasText(new String[] {"job:107"});
        page.fill("#search", "nobody");
        assertThat(page.locator("#jobs-message")).hasText("No job matches the search.");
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
        assertThat(page.locator(KEYS)).hasText(new String[] {"<b>&#" + markup, "<b>&#任务"});
        assertThat(page.locator("#job-rows .owner")).hasText(new String[] {"<i>\\x00\\xff", "w".repeat(256) + "…"});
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

    private void open(Browser.NewContextOptions options, String view) {
        page = browser.newContext(options).newPage();
        page.onPageError(faults::add);
        page.onConsoleMessage(message -> {
            if (message.type().equals("error") && !message.text().contains("net::ERR_")) {
                faults.add(message.text());
            }
        });
        page.onRequest(request -> {
            if (!request.url().startsWith(served.address())) {
                faults.add(request.url());
            }
        });
        page.navigate(served.address() + view);
    }

    private void lock(String key, String owner, int seconds) {
        served.client.set(key, owner, SetParams.setParams().nx().ex(seconds));
    }
}
