package dev.lapse.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.Openssl;
import dev.lapse.testing.Programs;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.File;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Path;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpsTest {
    private static final String OK = "HTTP/1.1 200";

    @Test
    void withATlsPortItSpeaksOnlyHttpsUnderTheSameRules(@TempDir Path folder) throws Exception {
        new Openssl(folder).certify("a");
        File certificate = folder.resolve("a.crt").toFile();
        File key = folder.resolve("a.key").toFile();
        SslContextBuilder anonymous = SslContextBuilder.forClient().trustManager(certificate);
        SslContextBuilder known =
                SslContextBuilder.forClient().trustManager(certificate).keyManager(certificate, key);
        try (Served served = new Served(
                "--tls-port",
                String.valueOf(Programs.freePort()),
                "--tls-cert-file",
                certificate.toString(),
                "--tls-key-file",
                key.toString(),
                "--tls-ca-cert-file",
                certificate.toString())) {
            assertThat(scrape(connect(known, served))).startsWith(OK).contains("lapse_live_keys");
            assertThat(scrape(served.connect())).doesNotContain(OK);
            assertThat(scrape(connect(anonymous, served))).doesNotContain(OK);
            served.client.configSet("tls-auth-clients", "no");
            assertThat(scrape(connect(anonymous, served))).startsWith(OK);
        }
    }

    private static Socket connect(SslContextBuilder client, Served served) throws IOException {
        return ((JdkSslContext) client.build())
                .context()
                .getSocketFactory()
                .createSocket(served.connect(), "127.0.0.1", served.httpPort, true);
    }

    private static String scrape(Socket socket) throws IOException {
        try (socket) {
            return Served.exchange(socket, "GET /metrics HTTP/1.0\r\n\r\n");
        } catch (SSLException | SocketException refusal) {
            return refusal.toString();
        }
    }
}
