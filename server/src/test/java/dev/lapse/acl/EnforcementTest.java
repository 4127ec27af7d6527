package dev.lapse.acl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.ConfigException;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.table.Command;
import dev.lapse.journal.EffectStream;
import dev.lapse.resp.Request;
import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EnforcementTest extends NodeTest {
    private TestClient logInWith(String rules) {
        client.run("ACL SETUSER ann on >pw " + rules);
        return node.connect().run("AUTH ann pw");
    }

    /** Each entry of the log as its count, reason, context, object and user. */
    private List<String> refusals() {
        return ((List<?>) client.call("ACL LOG"))
                .stream()
                        .map(entry -> IntStream.of(1, 3, 5, 7, 9)
                                .mapToObj(((List<?>) entry)::get)
                                .map(String::valueOf)
                                .collect(Collectors.joining(" ")))
                        .toList();
    }

    @Test
    void requirepassGuardsNewConnections() {
        client.run("CONFIG SET requirepass \"p\\xff\"");
        TestClient visitor = node.connect().expectError("GET a", "NOAUTH").expectError("AUTH \"p\\xfe\"", "WRONGPASS");
        visitor.run("AUTH \"p\\xff\"", "GET a", "RESET").expectError("GET a", "NOAUTH");
        visitor.run("HELLO 3 AUTH default \"p\\xff\"").expect("ACL WHOAMI", "default");
    }

    @Test
    void aRefusedChangeOfRequirepassLeavesTheDefaultUsersPassword() {
        client.run("ACL SETUSER default >old");
        node.engine().config().watch(ServerSettings.TIMEOUT, seconds -> {
            if (seconds > 0) {
                throw new ConfigException("refused");
            }
        });
        client.expectError("CONFIG SET requirepass new timeout 1", "ERR CONFIG SET failed");
        node.connect()
                .expectError("GET a", "NOAUTH")
                .expectError("AUTH new", "WRONGPASS")
                .run("AUTH old");
    }

    @Test
    void aUserWhoIsOffOrUnknownCannotLogIn() {
        client.run("ACL SETUSER ann off >pw");
        node.connect().expectError("AUTH ann pw", "WRONGPASS").expectError("AUTH pw ann", "WRONGPASS");
        assertThat(refusals()).containsExactly("1 auth toplevel AUTH (unknown)", "1 auth toplevel AUTH ann");
    }

    @Test
    void rulesHoldInsideScripts() {
        TestClient ann = logInWith("+eval +get ~a");
        ann.expectError(
                "EVAL \"return redis.call('GET', 'b')\" 0",
                "ERR ACL failure in script: No permissions to access a key");
        ann.expect("EVAL \"return redis.acl_check_cmd('SET', 'a', 1)\" 0", null);
        assertThat(refusals()).containsExactly("1 key lua b ann");
        assertThat(client.call("ACL LOG").toString()).contains("cmd=eval user=ann");
    }

    @Test
    void aTransactionIsCheckedWhenQueuedAndAgainWhenRun() {
        TestClient ann = logInWith("+@all ~a");
        ann.run("MULTI")
                .expectError("SET b 1", "NOPERM No permissions to access a key")
                .expectError("EXEC", "EXECABORT");

        ann.run("MULTI", "SET a 1");
        client.run("ACL SETUSER ann -set");
        assertThat(ann.call("EXEC").toString()).contains("NOPERM ACLs rules changed");
        client.expect("EXISTS a b", 0);
        assertThat(refusals()).containsExactly("1 command multi set ann", "1 key multi b ann");
    }

    @Test
    void deletingAUserEndsItsConnectionsAndItsTransaction() {
        TestClient idle = logInWith("+@all ~*");
        TestClient busy = node.connect().run("AUTH ann pw", "MULTI", "ACL DELUSER ann", "SET a 1", "EXEC");
        assertThat(idle.isClosed()).isTrue();
        assertThat(busy.isClosed()).isTrue();
        client.expect("EXISTS a", 0).expectError("ACL DELUSER default", "ERR The 'default' user cannot be removed");
    }

    @Test
    void onlySubscribersWhoLoseAChannelAreDropped() {
        TestClient stays = logInWith("+@all &a &b &c*").run("SUBSCRIBE a");
        TestClient channel = node.connect().run("AUTH ann pw", "SSUBSCRIBE b");
        TestClient pattern = node.connect().run("AUTH ann pw", "PSUBSCRIBE c*");
        client.run("ACL SETUSER ann resetchannels &a &c?");
        assertThat(List.of(stays, channel, pattern)).map(TestClient::isClosed).containsExactly(false, true, true);
    }

    @Test
    void aMonitorSeesNoPasswordAndIsDroppedWithItsRight() {
        TestClient monitor = logInWith("+monitor").run("MONITOR");
        client.run(
                "CONFIG SET slowlog-log-slower-than 0",
                "CONFIG SET masterauth hunter2",
                "ACL SETUSER bob >hunter2",
                "ECHO seen");
        assertThat(monitor.rawReplies()).contains("seen").doesNotContain("hunter2");
        assertThat(client.call("SLOWLOG GET").toString()).contains("masterauth").doesNotContain("hunter2");

        client.run("ACL SETUSER ann -monitor");
        assertThat(monitor.isClosed()).isTrue();
    }

    @Test
    void theLogMergesRepeatsForAMinuteAndIsBounded() {
        TestClient ann = logInWith("");
        client.run("CONFIG SET acllog-max-len 2");
        List.of("PING", "GET a", "ECHO a", "GET a").forEach(ann::call);
        assertThat(refusals()).containsExactly("2 command toplevel get ann", "1 command toplevel echo ann");

        world.jump(61_000);
        ann.call("GET a");
        assertThat(refusals()).containsExactly("1 command toplevel get ann", "2 command toplevel get ann");
        assertThat(client.info()).containsEntry("acl_access_denied_cmd", "5");
        client.run("ACL LOG RESET").expect("ACL LOG", List.of());
    }

    @Test
    void aVisitorWithoutAConnectionGetsTheSameAnswers() {
        client.run("ACL SETUSER ann on >pw +get %R~job:*");
        Users users = node.node().users();
        Command get = node.engine().commands().named("get");
        Request job = Request.of(List.of(Bytes.of("GET"), Bytes.of("job:1")));

        assertThat(users.logIn(Bytes.of("ann"), Bytes.of("no"), "browser")).isNull();
        User ann = users.logIn(Bytes.of("ann"), Bytes.of("pw"), "browser");

        assertThat(ann.permits(0, get, job)).isTrue();
        assertThat(ann.permits(0, get, Request.of(List.of(Bytes.of("GET"), Bytes.of("other")))))
                .isFalse();
        assertThat(ann.mayReadEveryKey(0, get, job)).isFalse();
        assertThat(refusals()).containsExactly("1 auth toplevel AUTH ann");
    }

    @Test
    void aRenamedCommandAnswersOnlyToItsNewNameAndIsLoggedUnderItsOwn() {
        TestNode renamed = world.start(
                "--rename-command", "SET", "Put", "--rename-command", "flushall", "", "--rename-command module ''");
        EffectStream log = renamed.engine().keyspace().journal().log();
        log.open(0);
        renamed.connect()
                .expectError("SET a 1", "ERR unknown command")
                .expectError("FLUSHALL", "ERR unknown command")
                .run("PUT a 1")
                .expect("GET a", "1");
        assertThat(log.pending().view().toString()).containsIgnoringCase("set").doesNotContainIgnoringCase("put");
    }
}
