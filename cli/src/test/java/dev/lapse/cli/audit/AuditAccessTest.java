package dev.lapse.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.cli.testing.Run;
import dev.lapse.cli.testing.Servers;
import dev.lapse.cli.testing.Servers.Server;
import dev.lapse.testing.Openssl;
import dev.lapse.testing.Programs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class AuditAccessTest {
    @RegisterExtension
    final Servers servers = new Servers();

    @TempDir
    Path folder;

    @Test
    void aReadOnlyUserIsEnoughAndItsPasswordIsNeverPrinted() throws Exception {
        Server primary = servers.stock(folder);
        primary.write("session:", 5, 600_000);
        Server replica = servers.stock(folder).follow(primary);
        for (Server node : List.of(primary, replica)) {
            node.client()
                    .aclSetUser(
                            "auditor", "on >hush %R~* +info +time +select +scan +pttl +memory|usage".split(" ", -1));
        }
        ProcessBuilder command = Run.process("audit", "redis://auditor@" + primary.name());
        command.environment().put("REDISCLI_AUTH", "hush");
        Process audit = command.start();

        assertThat(new String(audit.getInputStream().readAllBytes(), UTF_8))
                .contains("Healthy")
                .doesNotContain("hush");
        assertThat(audit.waitFor()).isZero();
        assertThat(replica.client().aclLog()).isEmpty();

        Run denied = Run.of(new AuditCommand(), "redis://auditor:mistake@" + primary.name());
        assertThat(denied.exitCode()).isEqualTo(2);
        assertThat(denied.err()).contains("WRONGPASS").doesNotContain("mistake");
    }

    @Test
    void aMisplacedUriIsQuotedWithoutItsPassword() throws Exception {
        Process audit =
                Run.process("audit", "--rate", "redis://:hush@cache.invalid").start();

        assertThat(new String(audit.getInputStream().readAllBytes(), UTF_8))
                .contains("cache.invalid")
                .doesNotContain("hush");
        assertThat(audit.waitFor()).isEqualTo(2);
    }

    @Test
    void tlsChecksTheCertificateAndTheHostName() throws Exception {
        String certificate = folder.resolve("test.crt").toString();
        String key = folder.resolve("test.key").toString();
        new Openssl(folder).certify("test", "-addext subjectAltName=IP:127.0.0.1");
        String port = String.valueOf(Programs.freePort());
        servers.stock(
                folder,
                "--tls-port",
                port,
                "--tls-cert-file",
                certificate,
                "--tls-key-file",
                key,
                "--tls-ca-cert-file",
                certificate);
        List<String> identity = List.of("--cert", certificate, "--key", key);

        assertThat(audit(identity, "--cacert", certificate, "rediss://127.0.0.1:" + port)
                        .exitCode())
                .isZero();
        assertThat(audit(identity, "--cacert", certificate, "rediss://localhost:" + port)
                        .err())
                .contains("localhost found");
        assertThat(audit(identity, "rediss://127.0.0.1:" + port).err()).contains("certification path");
    }

    private static Run audit(List<String> identity, String... more) {
        List<String> arguments = new ArrayList<>(identity);
        arguments.addAll(List.of(more));
        return Run.of(new AuditCommand(), arguments.toArray(String[]::new));
    }
}
