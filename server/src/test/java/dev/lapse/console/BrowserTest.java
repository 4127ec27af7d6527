package dev.lapse.console;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import dev.lapse.testing.Programs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import redis.clients.jedis.params.SetParams;

/** The base of a test of the page, in the Chromium on the PATH. It also fails on a script error or an outside request. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class BrowserTest {
    static final String KEYS = "#job-rows td:first-child";
    static final String OWNERS = "#job-rows .owner";

    Served served;
    Page page;
    List<String> faults;

    @AutoClose
    private Playwright playwright;

    private Browser browser;

    @BeforeAll
    final void launch() {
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
    final void serve() {
        served = new Served("--counted-prefixes", "job:");
        faults = new ArrayList<>();
    }

    @AfterEach
    final void checkForFaults() {
        browser.contexts().forEach(context -> context.close());
        served.close();
        Assertions.assertThat(faults).isEmpty();
    }

    final void open(String view) {
        open(new Browser.NewContextOptions(), view);
    }

    final void open(Browser.NewContextOptions options, String view) {
        prepare(options);
        page.navigate(served.address() + view);
    }

    /** A new page in a browser that remembers nothing. */
    final void prepare(Browser.NewContextOptions options) {
        page = browser.newContext(options).newPage();
        page.onPageError(faults::add);
        page.onConsoleMessage(message -> {
            if (message.type().equals("error") && !message.text().matches(".*(net::ERR_|status of (401|503)).*")) {
                faults.add(message.text());
            }
        });
        page.onRequest(request -> {
            if (!request.url().startsWith(served.address())) {
                faults.add(request.url());
            }
        });
    }

    final void lock(String key, String owner, int seconds) {
        served.client.set(key, owner, SetParams.setParams().nx().ex(seconds));
    }
}
