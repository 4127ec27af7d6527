package dev.lapse.acl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DatabasesTest extends NodeTest {
    private static final String REFUSED = "NOPERM No permissions to access database";

    private TestClient userWith(String rules) {
        client.run("ACL SETUSER ann reset on nopass ~* &* +@all " + rules);
        return node.connect().run("AUTH ann x");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GET k",
                "SET k v",
                "DBSIZE",
                "KEYS *",
                "KEYCOUNT job:",
                "FLUSHDB",
                "WATCH k",
                "MOVE k 1",
                "COPY k c DB 1",
                "EVAL 'return 1' 1 k"
            })
    void theDatabaseThatAConnectionStartsInIsNotGranted(String line) {
        userWith("db=1").expectError(line, REFUSED).run("PING", "PUBLISH c m", "SPUBLISH c m");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 0",
                "MOVE k 3",
                "COPY k c DB 3",
                "COPY k c REPLACE DB 3",
                "COPY k c DB 2 DB 3",
                "SWAPDB 1 3",
                "SWAPDB 3 1",
                "FLUSHALL"
            })
    void noCommandReachesAnotherDatabase(String line) {
        userWith("db=1,2").run("SELECT 1", "SET k v").expectError(line, REFUSED).run("COPY k c DB 2", "SWAPDB 1 2");
    }

    @Test
    void aTransactionIsJudgedWhereEachCommandRuns() {
        TestClient ann = userWith("db=1");
        ann.run("MULTI", "SELECT 1", "SET k v").expect("EXEC", List.of("OK", "OK"));
        ann = userWith("db=1,99").run("MULTI", "SELECT 99", "SET k v");
        assertThat(ann.call("EXEC").toString()).contains("out of range", "no permission to access the database");
        ann.run("MULTI").expectError("SET k v", REFUSED);
        client.expect("DBSIZE", 0);
    }

    @Test
    void aScriptIsJudgedWhereEachCommandRuns() {
        TestClient ann = userWith("db=1 (+select db=0)").run("SELECT 1");
        ann.expect("EVAL \"return redis.acl_check_cmd('get', 'k')\" 0", 1);
        ann.expect("EVAL \"redis.call('select', 0) return redis.acl_check_cmd('get', 'k') or 0\" 0", 0);
        assertThat(ann.call("EVAL \"redis.call('select', 0) return redis.call('set', 'k', 'v')\" 0")
                        .toString())
                .contains("no permissions to run the 'set'");
    }

    @Test
    void eachSelectorHasItsOwnDatabases() {
        TestClient ann = userWith("db=1 (~* +get db=0)").run("GET k").expectError("SET k v", "NOPERM");
        ann.run("SELECT 1", "SET k v");
        assertThat(client.call("ACL LIST").toString()).contains("&* db=1 +@all (~* resetchannels db=0 -@all +get)");
    }

    @Test
    void aLaterRuleReplacesAnEarlierOne() {
        userWith("db=0 resetdbs").expectError("GET k", REFUSED);
        userWith("db=0 db=1").expectError("GET k", REFUSED);
        userWith("resetdbs alldbs").run("FLUSHALL");
        assertThat(client.info()).containsEntry("acl_access_denied_db", "2");
    }
}
