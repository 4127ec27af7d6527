package dev.lapse.cli.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.Lapse;
import dev.lapse.cli.testing.Run;
import dev.lapse.cli.testing.Servers;
import dev.lapse.cli.testing.Servers.Server;
import dev.lapse.engine.report.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class AuditFileTest {
    @RegisterExtension
    final Servers servers = new Servers();

    @TempDir
    Path folder;

    @Test
    void aFileIsJudgedAtTheTimeThatItRecords() throws Exception {
        Server redis = servers.stock(folder);
        redis.write("app:session:", 2000, 600_000);
        redis.leaveGhosts("app:job:", 200, 2000);
        Path file = save(redis);
        Files.setLastModifiedTime(file, FileTime.fromMillis(System.currentTimeMillis() + 86_400_000));

        Audit audit = Audit.of("--depth", "2", file.toString());

        assertThat(audit.figure(0, "live")).isEqualTo(Figure.exact(2000));
        assertThat(audit.figure(0, "ghosts")).isEqualTo(Figure.exact(200));
        assertThat(audit.at("/nodes/0/breakdown/prefixes/app:job:/ghosts/keys")).isEqualTo(200);
        assertThat(audit.findings()).containsExactly("long_lived_ttls " + file);
        assertThat(Audit.of("--max-ghosts", "200", file.toString()).exitCode()).isZero();
    }

    @Test
    void aFileNamesTheServerThatWroteIt() throws Exception {
        Server lapse = servers.lapse(Lapse.builder().set("dir", folder.toString()));
        assertThat(Audit.of(save(lapse).toString()).at("/nodes/0/product")).isEqualTo("Lapse " + Version.LAPSE);
    }

    @Test
    void keysStayTextAndPrefixesStayBounded() throws Exception {
        Server redis = servers.stock(folder);
        redis.write("\u001b[2J:", 3, 600_000);
        assertThat(Run.of(new AuditCommand(), save(redis).toString()).out())
                .contains("\\x1b[2J:")
                .doesNotContain("\u001b");

        redis.client().eval("for i = 1, 12000 do redis.call('SET', i .. ':', '') end");
        Audit audit = Audit.of(save(redis).toString());
        assertThat(audit.figure(0, "stored")).isEqualTo(Figure.exact(12_003));
        assertThat((int) audit.at("/nodes/0/breakdown/prefixes/(other)/live/keys"))
                .isBetween(2001, 2003);
    }

    @Test
    void aDamagedOrMissingFileGivesNoReport() throws Exception {
        Path file = save(servers.stock(folder));
        byte[] whole = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(whole, whole.length - 3));

        Run damaged = Run.of(new AuditCommand(), "-q", file.toString());
        assertThat(damaged.exitCode()).isEqualTo(2);
        assertThat(damaged.out()).isEmpty();
        assertThat(damaged.err()).contains("ends too early").hasLineCount(1);
        assertThat(Run.of(new AuditCommand(), folder.resolve("none.rdb").toString())
                        .err())
                .contains("there is no file");
    }

    private static Path save(Server redis) {
        redis.client().save();
        return Path.of(redis.client().configGet("dir").get("dir"), "dump.rdb");
    }
}
