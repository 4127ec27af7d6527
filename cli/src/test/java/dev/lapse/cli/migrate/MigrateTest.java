package dev.lapse.cli.migrate;

import static dev.lapse.cli.testing.Servers.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.Lapse;
import dev.lapse.cli.testing.Run;
import dev.lapse.cli.testing.Servers;
import dev.lapse.cli.testing.Servers.Server;
import dev.lapse.testing.Openssl;
import dev.lapse.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

/** Moves from stock Redis to Lapse and back. */
class MigrateTest {
    @RegisterExtension
    final Servers servers = new Servers();

    @TempDir
    Path folder;

    @Test
    void thereAndBackUnderWritersWithAReplicaInTow() throws Exception {
        // As a replica, this server would accept writes that nobody else sees.
        Server redis = servers.stock(folder, "--replica-read-only", "no");
        Server sibling = servers.stock(folder).follow(redis);
        Server lapse = servers.lapse(Lapse.builder());
        redis.write("session:", 20_000, 600_000);
        long deadline = redis.client().pexpireTime("session:7");

        Writers writers = servers.closing(Writers.to(List.of(redis)));

        Run there = Migrate.with(redis.uri(), lapse.uri())
                .at("Swapping", () -> writers.alsoTo(lapse))
                .run();

        assertThat(there.exitCode()).as(there.out()).isZero();
        assertThat(there.prose())
                .contains("These get their data through " + redis.name() + ": " + sibling.name())
                .contains(redis.name() + " has no configuration file");
        writers.expectAllOn(lapse);
        assertThat(lapse.client().pexpireTime("session:7")).isEqualTo(deadline);
        assertThat(Migrate.run(redis.uri(), lapse.uri()).prose()).contains(lapse.name() + " is the primary already");

        Run back = Migrate.run(lapse.uri(), redis.uri());

        assertThat(back.exitCode()).as(back.out()).isZero();
        writers.expectAllOn(redis);
        assertThat(redis.client().dbSize()).isEqualTo(20_001);
        assertThat(lapse.info().number("sync_full")).isZero();
        redis.client().set("last", "word");
        until(() -> "word".equals(sibling.client().get("last"))
                && "word".equals(lapse.client().get("last")));
    }

    @Test
    void aMasterauthThatTheNewPrimaryWouldRefuseIsReplaced() throws Exception {
        Server redis = servers.stock(folder, "--masterauth", "left-over");
        Server lapse = servers.lapse(Lapse.builder()).follow(redis);
        Writers writers = servers.closing(Writers.to(List.of(redis, lapse)));

        Run run = Migrate.run(redis.uri(), lapse.uri());

        assertThat(run.exitCode()).as(run.out()).isZero();
        writers.expectAllOn(lapse);
        assertThat(redis.info().isLinkUp()).isTrue();
        assertThat(redis.info().number("sync_full")).isOne();
    }

    @Test
    void passwordsAndUsersGoAlongAndAreSaved() throws Exception {
        Path redisFile = file("redis", "requirepass old-secret\nrepl-diskless-sync-delay 0\n");
        Path lapseFile = file("lapse", "requirepass new-secret\naclfile users.acl\n");
        Path users = Files.createFile(lapseFile.resolveSibling("users.acl"));
        Server redis = servers.stockFrom(redisFile);
        Server lapse = servers.lapseFrom(lapseFile);
        redis.client().auth("old-secret");
        lapse.client().auth("new-secret");
        redis.client()
                .aclSetUser(
                        "wörker", "on", ">work-secret", "~job:*", "+@all", "-@dangerous", "-cluster", "(%R~b:* +get)");
        Writers writers = servers.closing(Writers.to(List.of(redis), "wörker", "work-secret"));

        Run there = Migrate.with(redis.uri(":old-secret"), lapse.uri(":new-secret"))
                .at("Swapping", () -> writers.alsoTo(lapse, "wörker", "work-secret"))
                .run();

        assertThat(there.exitCode()).as(there.out()).isZero();
        assertThat(there.out()).doesNotContain("secret");
        writers.expectAllOn(lapse);
        try (Jedis client = new Jedis("127.0.0.1", lapse.port(), 30_000)) {
            assertThat(client.auth("old-secret")).isEqualTo("OK");
            client.auth("wörker", "work-secret");
            assertThat(client.get("b:1")).isNull();
            assertThatThrownBy(() -> client.set("b:1", "")).hasMessageContaining("NOPERM");
            assertThatThrownBy(client::flushAll).hasMessageContaining("NOPERM");
        }
        assertThat(Files.readString(users)).contains("user wörker on");
        assertThat(Files.readString(redisFile)).contains("replicaof 127.0.0.1 " + lapse.port(), "masterauth");

        lapse.client().aclSetUser("newcomer", "on", ">late", "+keycount", "+ping");
        Run back = Migrate.run(lapse.uri(":new-secret"), redis.uri(":old-secret"));

        assertThat(back.exitCode()).as(back.out()).isZero();
        writers.expectAllOn(redis);
        assertThat(Files.readString(redisFile)).contains("user newcomer on").doesNotContain("replicaof");
        assertThat(Files.readString(lapseFile)).contains("replicaof 127.0.0.1 " + redis.port());
    }

    @Test
    void aReplicationUserIsUsedAndADisabledDefaultUserStaysSo() throws Exception {
        Server redis = servers.stock(folder, "--masteruser", "repl", "--masterauth", "follow");
        Server lapse = servers.lapse(Lapse.builder());
        redis.client().aclSetUser("repl", "on", ">follow", "+ping", "+replconf", "+psync");
        redis.client().aclSetUser("root", "on", ">boss", "~*", "&*", "+@all");
        redis.client().auth("root", "boss");
        redis.client().aclSetUser("default", "reset");

        Run run = Migrate.run(redis.uri("root:boss"), lapse.uri());

        assertThat(run.exitCode()).as(run.out()).isZero();
        assertThatThrownBy(() -> lapse.client().get("key")).hasMessageMatching("NO(PERM|AUTH).*");
        lapse.client().auth("root", "boss");
        assertThat(lapse.setting("masteruser")).isEqualTo("repl");
        assertThat(redis.setting("masterauth")).isEqualTo("follow");
        assertThat(redis.info().isLinkUp()).isTrue();
    }

    @Test
    void theUsersCanBeLeftAlone() throws Exception {
        Server redis = servers.stock(folder);
        Server lapse = servers.lapse(Lapse.builder().set("requirepass", "new"));
        lapse.client().auth("new");
        List<String> users = lapse.client().aclList();

        assertThat(Migrate.run(redis.uri(), lapse.uri(":new")).prose()).contains("Copying it would open that server");
        Run run = Migrate.run("--keep-users", redis.uri(), lapse.uri(":new"));

        assertThat(run.exitCode()).as(run.out()).isZero();
        assertThat(lapse.client().aclList()).isEqualTo(users);
        assertThat(redis.info().isLinkUp()).isTrue();
    }

    @Test
    void overTls() throws Exception {
        new Openssl(folder).certify("test", "-addext subjectAltName=IP:127.0.0.1");
        String certificate = folder.resolve("test.crt").toString();
        String key = folder.resolve("test.key").toString();
        String tls = "tls-cert-file %s\ntls-key-file %s\ntls-ca-cert-file %s\ntls-replication yes\ntls-port "
                .formatted(certificate, key, certificate);
        int redisPort = Programs.freePort();
        Server redis = servers.stockFrom(file("redis", "repl-diskless-sync-delay 0\n" + tls + redisPort));
        int lapsePort = Programs.freePort();
        Server lapse = servers.lapseFrom(file("lapse", tls + lapsePort));
        redis.client().set("key", "value");

        Run run = Migrate.run(
                "--cacert",
                certificate,
                "--cert",
                certificate,
                "--key",
                key,
                redis.uri(),
                "rediss://127.0.0.1:" + lapsePort);

        assertThat(run.exitCode()).as(run.out()).isZero();
        assertThat(lapse.client().get("key")).isEqualTo("value");
        assertThat(redis.info().number("master_port")).isEqualTo(lapsePort);
    }

    @Test
    void aFileThatCannotBeRewrittenIsLeftToTheOperator() throws Exception {
        Server redis = servers.stock(folder);
        Path file = file("lapse", "");
        Server lapse = servers.lapseFrom(file);
        Files.writeString(file, "no-such-directive yes\n");

        Run run = Migrate.run(redis.uri(), lapse.uri());

        assertThat(run.exitCode()).as(run.out()).isEqualTo(3);
        assertThat(run.prose()).contains("To do: Configure " + lapse.name(), lapse.name() + " is the primary");
    }

    private Path file(String server, String directives) throws Exception {
        return Files.writeString(Files.createDirectory(folder.resolve(server)).resolve("server.conf"), directives);
    }
}
