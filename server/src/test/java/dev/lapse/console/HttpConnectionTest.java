package dev.lapse.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.Lapse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class HttpConnectionTest {
    private static final String HEALTH = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n";

    @AutoClose
    private final Served served = new Served();

    @Test
    void thePageComesWithAPolicyThatAllowsNothingFromOutside() throws IOException {
        assertThat(served.exchange("GET / HTTP/1.0\r\n\r\n"))
                .startsWith("HTTP/1.1 200")
                .contains("content-security-policy: default-src 'none'; script-src 'self';", "nosniff", "<title>")
                .doesNotContain("unsafe-", "access-control-allow");
    }

    @Test
    void headGetsNoBody() throws IOException {
        assertThat(served.exchange("HEAD /healthz HTTP/1.0\r\n\r\n"))
                .contains("content-length: 3")
                .endsWith("\r\n\r\n");
    }

    @Test
    void aBrowserIsAskedForThePassword() throws IOException {
        served.client.configSet("requirepass", "pw");
        assertThat(served.exchange("GET / HTTP/1.0\r\n\r\n"))
                .startsWith("HTTP/1.1 401")
                .contains("www-authenticate: Basic");
    }

    @Test
    void refusesWhatIsNoPlainReadAndHangsUp() throws IOException {
        assertThat(served.exchange("POST /metrics HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n"))
                .startsWith("HTTP/1.1 405")
                .contains("allow: GET, HEAD");
        assertThat(served.exchange("GET / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"))
                .startsWith("HTTP/1.1 413");
        assertThat(served.exchange("GET /" + "x".repeat(9000) + " HTTP/1.1\r\n\r\n"))
                .startsWith("HTTP/1.1 414");
        assertThat(served.exchange("GET / HTTP/1.1\r\nCookie: " + "x".repeat(17_000) + "\r\n\r\n"))
                .startsWith("HTTP/1.1 431");
        assertThat(served.exchange("*1\r\n$4\r\nPING\r\n"))
                .startsWith("HTTP/1.1 400")
                .contains("speaks HTTP");
    }

    @Test
    void aClientThatPipelinesGetsOneAnswerAndAClose() throws IOException {
        assertThat(served.exchange(HEALTH.repeat(50)))
                .containsOnlyOnce("HTTP/1.1 200")
                .contains("connection: close");
    }

    @Test
    void aConnectionServesRequestsUntilItIdlesOverHalfOfOne() throws IOException {
        try (Socket socket = served.connect()) {
            checkHealth(socket);
            checkHealth(socket);
            socket.getOutputStream().write("GET / HT".getBytes(UTF_8));
            // By the time that this is answered, the server has read the half.
            assertThat(served.exchange("GET /healthz HTTP/1.0\r\n\r\n")).endsWith("ok\n");
            served.clock.skip(Duration.ofSeconds(Console.IDLE_SECONDS + 1));
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
    }

    @Test
    void aNewcomerTakesThePlaceOfTheLongestIdle() throws IOException {
        List<Socket> sockets = new ArrayList<>();
        for (int opened = 0; opened <= Console.MAX_CONNECTIONS; opened++) {
            sockets.add(served.connect());
            checkHealth(sockets.get(opened));
        }
        assertThat(sockets.get(0).getInputStream().read()).isEqualTo(-1);
        checkHealth(sockets.get(1));
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @Test
    void aPortThatIsTakenStopsTheStart() {
        assertThatThrownBy(() -> Lapse.builder()
                        .set("http-port", String.valueOf(served.httpPort))
                        .start())
                .hasMessageContaining("cannot listen on 127.0.0.1:" + served.httpPort);
    }

    private static void checkHealth(Socket socket) throws IOException {
        socket.getOutputStream().write(HEALTH.getBytes(UTF_8));
        assertThat(new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
                        .lines()
                        .anyMatch("ok"::equals))
                .isTrue();
    }
}
