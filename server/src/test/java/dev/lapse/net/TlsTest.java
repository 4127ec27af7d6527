package dev.lapse.net;

import static dev.lapse.testing.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.Lapse;
import dev.lapse.testing.Openssl;
import dev.lapse.testing.Programs;
import dev.lapse.testing.SocketClient;
import dev.lapse.testing.StockRedis;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TlsTest extends SocketTest {
    private Path folder;
    private int tlsPort;

    @BeforeAll
    void makeCertificates(@TempDir Path keys) throws Exception {
        folder = keys;
        Openssl openssl = new Openssl(keys);
        String signed = "-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE";
        openssl.certify("ca");
        openssl.certify("stranger");
        openssl.certify("ec", signed);
        openssl.run("req -x509 -nodes -newkey rsa:2048 -subj /CN=rsa -keyout rsa.key -out rsa.crt " + signed);
        openssl.run("req -x509 -nodes -newkey ed25519 -subj /CN=ed -keyout ed.key -out ed.crt " + signed);
        openssl.run("pkey -in rsa.key -traditional -out rsa-bare.key");
        openssl.run("pkey -in ec.key -traditional -out ec-bare.key");
        openssl.run("pkcs8 -topk8 -in ec.key -passout pass:secret -out ec-locked.key");
        String both = Files.readString(folder.resolve("rsa.key")) + Files.readString(folder.resolve("rsa.crt"));
        Files.writeString(folder.resolve("both.pem"), "\uFEFFA note\n" + both.replace("\n", "\r\n"));
    }

    @ParameterizedTest
    @CsvSource({
        "rsa.crt,rsa.key,rsa",
        "rsa.crt,rsa-bare.key,rsa",
        "ec.crt,ec-bare.key,ec",
        "ec.crt,ec-locked.key,ec",
        "ed.crt,ed.key,ed",
        "both.pem,both.pem,rsa"
    })
    void servesWithEachFormOfKey(String certificate, String key, String name) throws IOException {
        startSecure("tls-cert-file", file(certificate), "tls-key-file", file(key), "tls-key-file-pass", "secret");

        assertThat(sessionOf(connectAs("ec")).getPeerPrincipal()).hasToString("CN=" + name);
    }

    @Test
    void onlyClientsWithATrustedCertificateGetIn() throws IOException {
        SocketClient admin = connect(startSecure());

        assertThatIOException().isThrownBy(() -> connectAs(null).call("PING"));
        assertThatIOException().isThrownBy(() -> connectAs("stranger").call("PING"));
        assertThat(connect(tlsPort).send("PING").readToEnd()).doesNotContain("PONG");
        SocketClient trusted = connectAs("rsa");
        String value = "v".repeat(3 * MIB);
        assertThat(trusted.call("ECHO", value).equals(value)).isTrue();

        admin.call("CONFIG", "SET", "tls-auth-clients", "optional");
        assertThat(connectAs(null).call("PING")).isEqualTo("PONG");
    }

    @Test
    void settingsChangeTogetherOrNotAtAll() throws IOException {
        SocketClient admin = connect(startSecure());
        SocketClient early = connectAs("ec");
        early.call("PING");

        assertThat(admin.errorOf("CONFIG", "SET", "tls-key-file", file("stranger.key")))
                .contains("not its certificate's");
        assertThat(admin.errorOf("CONFIG", "SET", "tls-ciphers", "NO-SUCH")).contains("'NO-SUCH'");
        assertThat(admin.errorOf("CONFIG", "SET", "tls-protocols", "TLSv1")).contains("takes TLSv1.2 and TLSv1.3");
        assertThat(sessionOf(connectAs("ec")).getPeerPrincipal()).hasToString("CN=ec");

        admin.call("CONFIG", "SET", "tls-cert-file", file("rsa.crt"), "tls-key-file", file("rsa.key"));
        admin.call("CONFIG", "SET", "tls-protocols", "TLSv1.2", "tls-ciphers", "ECDHE-RSA-AES128-GCM-SHA256:!MD5");
        SSLSession session = sessionOf(connectAs("ec"));
        assertThat(session.getPeerPrincipal()).hasToString("CN=rsa");
        assertThat(session.getCipherSuite()).isEqualTo("TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256");
        assertThat(early.call("PING")).isEqualTo("PONG");
    }

    @Test
    void aBadFileStopsTheStart() {
        assertThatThrownBy(() -> startSecure("tls-key-file", file("none"))).hasMessageEndingWith("no such file");
        assertThatThrownBy(() -> startSecure("tls-key-file", file("ec-locked.key")))
                .hasMessageContaining("passphrase");
        assertThatThrownBy(() -> startSecure("tls-ca-cert-file", "")).hasMessageStartingWith("tls-ca-cert-file or");
    }

    @Test
    void replicatesAndMigratesWithRedis(@TempDir Path data) throws IOException {
        int redisPort = Programs.freePort();
        String directives = "--tls-port " + redisPort + " --tls-cert-file " + file("rsa.crt") + " --tls-key-file "
                + file("rsa.key") + " --tls-ca-cert-file " + file("ca.crt");
        Jedis redis = closedLater(
                closedLater(new StockRedis(data, directives.split(" "))).connect());
        SocketClient lapse = connect(startSecure("tls-replication", "yes", "tls-cluster", "yes"));

        lapse.call("SET", "k", "v");
        assertThat(lapse.call("MIGRATE", "127.0.0.1", redisPort, "k", 0, 30_000))
                .isEqualTo("OK");
        lapse.call("REPLICAOF", "127.0.0.1", redisPort);

        await().until(() -> "v".equals(lapse.call("GET", "k")));
        assertThat(redis.info("replication")).contains("port=" + tlsPort);
        assertThat(redis.info("commandstats")).contains("cmdstat_time");
    }

    @Test
    void doesNotTrustAPeerFromAnotherAuthority() throws IOException {
        startSecure(
                "tls-cert-file", file("stranger.crt"), "tls-key-file", file("stranger.key"), "tls-auth-clients", "no");
        int strangerPort = tlsPort;
        SocketClient lapse = connect(startSecure("tls-cluster", "yes"));
        lapse.call("SET", "k", "v");

        assertThat(lapse.errorOf("MIGRATE", "127.0.0.1", strangerPort, "k", 0, 30_000))
                .startsWith("IOERR");
        assertThat(lapse.call("GET", "k")).isEqualTo("v");
    }

    private Lapse startSecure(Object... settings) {
        tlsPort = Programs.freePort();
        return start(
                Lapse.builder()
                        .set("tls-port", String.valueOf(tlsPort))
                        .set("tls-cert-file", file("ec.crt"))
                        .set("tls-key-file", file("ec.key"))
                        .set("tls-ca-cert-file", file("ca.crt")),
                settings);
    }

    private SocketClient connectAs(String name) throws IOException {
        SslContextBuilder builder = SslContextBuilder.forClient()
                .trustManager(folder.resolve("ca.crt").toFile());
        if (name != null) {
            builder.keyManager(
                    folder.resolve(name + ".crt").toFile(),
                    folder.resolve(name + ".key").toFile());
        }
        JdkSslContext context = (JdkSslContext) builder.build();
        return closedLater(new SocketClient(context.context().getSocketFactory().createSocket("127.0.0.1", tlsPort)));
    }

    private static SSLSession sessionOf(SocketClient client) throws IOException {
        assertThat(client.call("PING")).isEqualTo("PONG");
        return ((SSLSocket) client.socket()).getSession();
    }

    private String file(String name) {
        return folder.resolve(name).toString();
    }
}
