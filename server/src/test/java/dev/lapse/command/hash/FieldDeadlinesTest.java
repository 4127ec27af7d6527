package dev.lapse.command.hash;

import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Words;
import dev.lapse.config.PrimaryAddress;
import dev.lapse.engine.client.Client;
import dev.lapse.resp.Request;
import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FieldDeadlinesTest extends NodeTest {
    private static final String SOON = String.valueOf(NOW + 100);

    @BeforeEach
    void oneOfTwoFieldsHasADeadline() {
        client.run("HSET h brief 1 lasting 2", "HPEXPIRE h 100 FIELDS 1 brief");
    }

    @Test
    void deadlinesAreToldInEveryFormWithSecondsRoundedUp() {
        client.expect("HPTTL h FIELDS 3 brief lasting x", List.of(100, -1, -2))
                .expect("HTTL h FIELDS 1 brief", List.of(1))
                .expect("HPEXPIRETIME h FIELDS 1 brief", List.of(NOW + 100))
                .expect("HEXPIRETIME h FIELDS 1 brief", List.of(NOW / 1000 + 1))
                .expect("HTTL absent FIELDS 1 x", List.of(-2))
                .expect("TTL h", -1);
    }

    @Test
    void conditionsTakeNoDeadlineAsTheLatest() {
        client.expect("HPEXPIRE h 200 GT FIELDS 3 brief lasting x", List.of(1, 0, -2))
                .expect("HPEXPIRE h 300 XX FIELDS 2 brief lasting", List.of(1, 0))
                .expect("HPEXPIRE h 300 LT FIELDS 2 brief lasting", List.of(0, 1))
                .expect("HPERSIST h FIELDS 2 lasting lasting", List.of(1, -1))
                .expect("HPEXPIRE h 400 NX FIELDS 2 brief lasting", List.of(0, 1));
    }

    @Test
    void onlyTheFieldsThatChangedTravelWithAbsoluteTimes() {
        assertThat(effectsOf(
                        "HEXPIRE h 5 NX FIELDS 3 brief lasting x",
                        "HEXPIRE h 5 NX FIELDS 1 brief",
                        "HGETEX h PERSIST FIELDS 2 lasting x",
                        "HGETEX h PX 100 FIELDS 1 lasting",
                        "HGETEX h FIELDS 1 lasting",
                        "HEXPIREAT h 1 FIELDS 1 brief"))
                .containsExactly(
                        "HPEXPIREAT h " + (NOW + 5000) + " FIELDS 1 lasting",
                        "HPERSIST h FIELDS 1 lasting",
                        "HPEXPIREAT h " + SOON + " FIELDS 1 lasting",
                        "HDEL h brief");
    }

    @Test
    void noRewritingLosesADeadline() {
        String restore = "HPEXPIREAT h " + SOON + " FIELDS 1 ";

        assertThat(effectsOf("HINCRBYFLOAT h brief 0.5"))
                .containsExactly("MULTI", "HSET h brief 1.5", restore + "brief", "EXEC");
        assertThat(effectsOf("HSETEX h KEEPTTL FIELDS 2 brief 3 lasting 4"))
                .containsExactly("MULTI", "HSET h brief 3 lasting 4", restore + "brief", "EXEC");
        assertThat(effectsOf("HSETEX h FNX PX 100 FIELDS 1 new 5"))
                .containsExactly("MULTI", "HSET h new 5", restore + "new", "EXEC");
        client.run("HINCRBY h brief 1", "HSET h new 6").expect("HPTTL h FIELDS 2 brief new", List.of(100, -1));
    }

    @Test
    void aConditionalSetIsAllOrNothing() {
        client.expect("HSETEX h FNX FIELDS 2 new 0 brief 0", 0)
                .expect("HSETEX h FXX FIELDS 2 brief 0 new 0", 0)
                .expect("HSETEX absent FXX FIELDS 1 new 0", 0)
                .expect("HMGET h brief new", asList("1", null))
                .expect("HSETEX h FXX FIELDS 1 brief 0", 1)
                .expect("HPTTL h FIELDS 1 brief", List.of(-1));
    }

    @Test
    void aDeadlineThatIsOverRemovesTheField() {
        client.expect("HGETEX h PXAT 1 FIELDS 1 brief", List.of("1"));

        assertThat(eventsOf("HSETEX h PXAT 1 FIELDS 2 lasting 3 lasting 4"))
                .containsExactly("hset h", "hdel h", "del h");
        client.expect("EXISTS h", 0);
    }

    @Test
    void thePrimaryReclaimsAFieldJustAfterItsDeadline() {
        assertThat(effectsOf(() -> world.advance(100))).isEmpty();
        client.expect("HLEN h", 2);

        assertThat(effectsOf(() -> world.advance(1))).containsExactly("HDEL h brief");
        client.expect("HKEYS h", List.of("lasting"));
    }

    @Test
    void aDeadFieldIsRemovedAheadOfAWriteThatDependsOnIt() {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0");
        world.advance(101);

        assertThat(effectsOf(() -> client.expect("HINCRBY h brief 5", 5)))
                .containsExactly("MULTI", "HDEL h brief", "HINCRBY h brief 5", "EXEC");
        client.expect("HPTTL h FIELDS 1 brief", List.of(-1));
    }

    @Test
    void aReplicaHidesADeadFieldUntilALateRenewalBringsItBack() {
        becomeReplicaPastTheDeadline();

        client.expect("HLEN h", 1)
                .expect("HGET h brief", null)
                .expect("HGETALL h", List.of("lasting", "2"))
                .expect("HRANDFIELD h -2", List.of("lasting", "lasting"))
                .expect("HSCAN h 0 NOVALUES", List.of("0", List.of("lasting")))
                .expect("HPTTL h FIELDS 1 brief", List.of(-2));
        fromPrimary("HPEXPIREAT h " + (NOW + 500) + " FIELDS 1 brief");
        client.expect("HGET h brief", "1").expect("HLEN h", 2);
    }

    @Test
    void aHashWhoseFieldsAreAllDeadIsADeadKey() {
        becomeReplicaPastTheDeadline();

        fromPrimary("HPEXPIREAT h 1 FIELDS 1 lasting");
        client.expect("EXISTS h", 0).expect("DBSIZE", 0);
        fromPrimary("HPERSIST h FIELDS 1 lasting");
        client.expect("HKEYS h", List.of("lasting")).expect("DBSIZE", 1);
    }

    @Test
    void aReplicaCallsTheDeleteOfADeadFieldAnExpiry() {
        becomeReplicaPastTheDeadline();

        assertThat(eventsOf(() -> {
                    fromPrimary("HDEL h brief");
                    fromPrimary("HDEL h lasting");
                }))
                .containsExactly("hexpired h", "hdel h", "del h");
        assertThat(client.info()).containsEntry("expired_subkeys", "1");
    }

    @Test
    void aWriteAmongVeryManyDeadFieldsRemovesThoseThatItNamesAndLeavesMostToTheSweeper() {
        TestClient replica = world.start().connect().run("REPLICAOF 127.0.0.1 " + node.port());
        client.run("DEBUG SET-ACTIVE-EXPIRE 0", "DEL h", "HSET h stays 1", "HSETEX h PX 2 FIELDS 3 x 7 y 7 z 7");
        for (int n = 0; n < 3000; n++) {
            client.send("HSETEX h PX 1 FIELDS 1 f" + n + " 7");
        }
        assertThat(client.replies()).hasSize(3000);
        world.advance(5);

        client.expect("HINCRBY h x 1", 1).expect("HSETNX h y 2", 1).expect("HPERSIST h FIELDS 1 z", List.of(-2));
        assertThat(client.info()).containsEntry("expired_subkeys", String.valueOf(3 * (256 + 1)));
        client.run("COPY h copy", "HDEL h stays x y").expect("EXISTS h", 0).run("DEBUG SET-ACTIVE-EXPIRE 1");
        for (TestClient reader : List.of(client, replica)) {
            reader.expect("HMGET copy stays x y z", Arrays.asList("1", "1", "2", null))
                    .expect("HLEN copy", 3)
                    .expect("DBSIZE", 1);
            assertThat(reader.info()).containsEntry("ghost_keys", "0");
        }
    }

    private void becomeReplicaPastTheDeadline() {
        node.engine().keyspace().role().follow(new PrimaryAddress("primary", 6379));
        world.advance(101);
    }

    private void fromPrimary(String line) {
        Client primary = node.engine().clients().create(Client.Kind.PRIMARY, null);
        assertThat(node.engine().dispatcher().replay(primary, Request.of(Words.split(Bytes.of(line)))))
                .isNull();
    }

    @Test
    void optionsMayFollowTheFields() {
        String deadline = "HPEXPIREAT o " + (NOW + 5000) + " FIELDS 1 NX";
        assertThat(effectsOf("HSETEX o FIELDS 1 NX v EX 5 FNX"))
                .containsExactly("MULTI", "HSET o NX v", deadline, "EXEC");
        client.expect("HEXPIRE o 9 FIELDS 1 NX NX", List.of(0)).expect("HGETEX o FIELDS 1 NX PERSIST", List.of("v"));
        assertThat(effectsOf("HEXPIRE o 5 FIELDS 1 NX NX")).containsExactly(deadline);
        client.expectError("HEXPIRE o 5 FIELDS 1 a b", "ERR The `numfields`")
                .expectError("HSETEX o FIELDS 1 a b FIELDS 1 a b", "ERR FIELDS keyword");
    }

    @Test
    void twoConditionsMustBothHold() {
        client.run("HSET o lasting 1 timed 2", "HEXPIRE o 50 FIELDS 1 timed");
        client.expect("HEXPIRE o 9 XX LT FIELDS 2 lasting timed", List.of(0, 1))
                .expect("HEXPIRE o 8 GT XX FIELDS 1 timed", List.of(0));
        client.expectError("HEXPIRE o 9 NX GT FIELDS 1 timed", "ERR NX and XX")
                .expectError("HEXPIRE o 9 LT GT FIELDS 1 timed", "ERR GT and LT");
    }

    @Test
    void nxAndXxAskWhetherTheKeyLives() {
        client.run("DEBUG SET-ACTIVE-EXPIRE 0")
                .expect("HSETEX o XX FIELDS 1 a 1", 0)
                .expect("HSETEX o NX PX 10 FIELDS 1 a 1", 1)
                .expect("HSETEX o NX FIELDS 1 b 1", 0)
                .expect("HSETEX o XX FNX PX 10 FIELDS 1 b 1", 1);
        world.advance(11);
        client.expect("HSETEX o XX FIELDS 1 c 1", 0)
                .expect("HSETEX o NX FIELDS 1 c 1", 1)
                .expectError("HSETEX o NX XX FIELDS 1 c 1", "ERR syntax");
    }
}
