package dev.lapse.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.config.ExpirySettings;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Pause;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ScriptCommandsTest extends NodeTest {
    private static final String RETURN_ONE = "e0e1f9fabfc9d4800c877a703b823ac0578ff8db";
    private static final String WRITE = "return redis.call('set', 'k', 'v')";
    private static final String READ = "return redis.call('exists', 'k')";

    private static String eval(String script) {
        return "EVAL \"" + script + "\" 0";
    }

    private static String flagged(String flags, String script) {
        return eval("#!lua flags=" + flags + "\\n" + script);
    }

    @Test
    void loadsNoInterpreterUntilAScriptNeedsOne() {
        assertThat(client.info()).containsEntry("used_memory_vm_total", "0");
        client.run(eval("return 1"));
        assertThat(Long.parseLong(client.info().get("used_memory_lua"))).isPositive();
        client.run("SCRIPT FLUSH ASYNC");
        assertThat(client.info()).containsEntry("used_memory_vm_total", "0");
    }

    @Test
    void splitsKeysFromArguments() {
        client.expect("EVAL 'return {KEYS, ARGV}' 1 a b c", List.of(List.of("a"), List.of("b", "c")))
                .expectError("EVAL 'return 1' 1", "ERR Number of keys can't be greater")
                .expectError("EVAL 'return 1' -1", "ERR Number of keys can't be negative");
    }

    @Test
    void findsCachedScriptsByDigestInAnyCase() {
        client.expectError("EVALSHA " + RETURN_ONE + " 0", "NOSCRIPT")
                .expect("SCRIPT LOAD 'return 1'", RETURN_ONE)
                .expect("EVALSHA_RO " + RETURN_ONE.toUpperCase(Locale.ROOT) + " 0", 1)
                .expect("SCRIPT SHOW " + RETURN_ONE, "return 1")
                .expect("SCRIPT EXISTS " + RETURN_ONE + " other", List.of(1, 0))
                .run("SCRIPT FLUSH")
                .expectError("EVALSHA " + RETURN_ONE + " 0", "NOSCRIPT");
    }

    @Test
    void evictsTheLeastRecentlyUsedOfTheScriptsThatWereNeverLoaded() {
        Object loaded = client.run(eval("return 0")).call("SCRIPT LOAD 'return 0'");
        for (int i = 1; i <= 500; i++) {
            client.run(eval("return " + i));
        }
        client.run("EVALSHA " + RETURN_ONE + " 0", eval("return 501"));

        String returnTwo = "7f923f79fe76194c868d7e1d0820de36700eb649";
        client.expect("SCRIPT EXISTS " + loaded + " " + RETURN_ONE + " " + returnTwo, List.of(1, 1, 0));
        assertThat(client.info())
                .containsEntry("evicted_scripts", "1")
                .containsEntry("number_of_cached_scripts", "501");
    }

    @Test
    void replicatesWhatAScriptDidAsOneTransaction() {
        assertThat(effectsOf(
                        eval("redis.call('set', 'a', 1, 'px', 50) redis.call('get', 'a') redis.call('incr', 'b')")))
                .containsExactly("MULTI", "SET a 1 PXAT " + (NOW + 50), "incr b", "EXEC");
        assertThat(effectsOf(eval(READ))).isEmpty();
    }

    @Test
    void replicatesTheWritesOfAScriptThatThenFails() {
        assertThat(effectsOf(
                        () -> client.expectError(eval("redis.call('incr', 'a') error('x')"), "ERR user_script:1: x")))
                .containsExactly("incr a");
    }

    @Test
    void keepsAScriptsChoicesToItself() {
        String script =
                "redis.set_repl(redis.REPL_NONE) redis.setresp(3) redis.call('select', 1) redis.call('incr', 'a')";

        assertThat(effectsOf("MULTI", eval(script), "INCR b", "EXEC")).containsExactly("INCR b");
        client.expect("EXISTS a", 0).expect(eval("return tostring(redis.call('get', 'a'))"), "false");
    }

    @Test
    void refusesCommandsThatAScriptMayNotRun() {
        client.expectError(eval("redis.call('nope')"), "ERR Unknown Redis command called from script")
                .expectError(eval("redis.call('get')"), "ERR Wrong number of args calling Redis command")
                .expectError(eval("redis.call('eval', 'return 1', 0)"), "ERR This Redis command is not allowed")
                .expectError("EVAL_RO \"" + WRITE + "\" 0", "ERR Write commands are not allowed")
                .expectError(flagged("no-writes", "redis.call('publish', 'c', 1)"), "ERR Write commands are not")
                .expectError("EVAL_RO \"#!lua\\nreturn 1\" 0", "ERR Can not execute a script with write flag")
                .expectError(flagged("no-writes,what", READ), "ERR Unexpected flag in script shebang: what");
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_ONLY", "DISK_FAILING"})
    void obeysWhateverStopsWrites(Obstacle obstacle) {
        node.engine().obstacles().set(obstacle, "STOP no writes");

        client.expect(eval(READ), 0)
                .expect(flagged("no-writes", READ), 0)
                .expectError(eval(WRITE), "STOP no writes script: ")
                .expectError(flagged("", READ), "STOP no writes");
    }

    @Test
    void writesOnlyWithEnoughReplicas() {
        client.run("CONFIG SET min-replicas-to-write 1")
                .expect(eval(READ), 0)
                .expectError(eval(WRITE), "NOREPLICAS")
                .expectError(flagged("", READ), "NOREPLICAS");
    }

    @Test
    void runsOnStaleDataOnlyWhatDeclaresItAndReadsNone() {
        node.engine().obstacles().set(Obstacle.STALE, "MASTERDOWN stale");

        client.expectError(eval("return 1"), "MASTERDOWN")
                .expectError(flagged("no-writes", "return 1"), "MASTERDOWN")
                .expect(flagged("no-writes,allow-stale", "return redis.call('echo', 'hi')"), "hi")
                .expectError(flagged("no-writes,allow-stale", READ), "ERR Can not execute the command on a stale");
    }

    @Test
    void refusesMemoryOnlyBeforeTheFirstWrite() {
        node.engine().config().set(ExpirySettings.MAXMEMORY, 1L);

        client.expect(eval(READ), 0)
                .expectError(eval(WRITE), "OOM")
                .expectError(flagged("", READ), "OOM")
                .expect(flagged("allow-oom", WRITE), "OK")
                .expect(eval("redis.call('del', 'k') " + WRITE), "OK");
    }

    @Test
    void waitsOutAPauseUnlessItCannotWrite() {
        node.engine().pause().begin(Pause.Reason.CLIENT_COMMAND, Pause.Scope.WRITES);
        client.expect(flagged("no-writes", READ), 0).expect("EVAL_RO 'return 1' 0", 1);
        assertThat(client.send(eval(READ)).replies()).isEmpty();

        node.engine().pause().end(Pause.Reason.CLIENT_COMMAND);
        assertThat(client.replies()).containsExactly(0L);
    }

    @Test
    void holdsAScriptToItsCallersPermissions() {
        client.run("ACL SETUSER limited on nopass +eval +get +set ~mine");
        TestClient limited = node.connect().run("AUTH limited any");

        limited.expect(
                eval("return {redis.acl_check_cmd('get', 'mine'), redis.acl_check_cmd('get', 'k') or 0}"),
                List.of(1, 0));
        client.expect("ACL LOG", List.of());
        limited.expectError(eval(WRITE), "ERR ACL failure in script: No permissions to access a key");
        client.expect(eval(WRITE), "OK");
    }

    @Test
    void callsARenamedCommandAgainAndAgain() {
        TestClient renamed = world.start("--rename-command", "incr", "bump").connect();

        renamed.expect(eval("redis.call('bump', 'n') return redis.call('bump', 'n')"), 2);
    }

    @Test
    void countsAFailedCommandsErrorOnce() {
        client.run("SET k v").expectError(eval("redis.call('incr', 'k')"), "ERR value is not an integer");

        assertThat(node.engine().stats().errors).isEqualTo(1);
        assertThat(node.engine().commands().named("eval").stats().failedCalls).isEqualTo(1);
    }

    @Test
    void answersBusyUntilASlowScriptIsKilled() {
        TestClient other = whileSlow(eval("while true do pcall(function() while true do end end) end"));
        other.send("PING").send("FUNCTION KILL").send("SCRIPT KILL");

        assertThat(other.rawReplies()).matches("(-BUSY .* SCRIPT KILL or SHUTDOWN NOSAVE.\r\n){2}\\+OK\r\n");
        assertThat(client.rawReplies()).startsWith("-ERR Script killed by user");
        other.expect("PING", "PONG").expectError("SCRIPT KILL", "NOTBUSY");
    }

    @Test
    void letsASlowScriptThatHasWrittenFinish() {
        TestClient other =
                whileSlow(eval("redis.call('incr', 'a') for i = 1, 2e6 do end return redis.call('incr', 'a')"));

        assertThat(other.send("SCRIPT KILL").rawReplies()).startsWith("-UNKILLABLE");
        assertThat(client.replies()).containsExactly(2L);
    }

    @Test
    void logsNothingOfAScriptThatAShutdownCutsShort() {
        Engine engine = node.engine();
        engine.commands()
                .family(Group.SERVER)
                .add("halt", "Stops.", call -> engine.lifecycle().stop())
                .with(Flag.ALLOW_BUSY);
        engine.keyspace().journal().log().open(0);

        whileSlow(eval("redis.call('incr', 'a') while true do end"))
                .send("HALT")
                .replies();

        assertThat(node.isRunning()).isFalse();
        assertThat(engine.keyspace().journal().log().position()).isZero();
    }

    /** Starts a script on a clock that runs as it is read, and returns another client. */
    private TestClient whileSlow(String command) {
        TestClient other = node.connect().run("PING");
        node.engine().config().set(ServerSettings.BUSY_REPLY_THRESHOLD, 1L);
        node.clock().advanceOnEachReading(20_000);
        client.send(command);
        return other;
    }

    @Test
    void aLineBreakEndsTheCodeOfAnError() {
        client.callWords("EVAL", "return redis.error_reply('-OOPS\\r\\nrole:none x')", 0);
        assertThat(client.info()).containsEntry("errorstat_OOPS", "count=1").containsEntry("role", "master");
    }
}
