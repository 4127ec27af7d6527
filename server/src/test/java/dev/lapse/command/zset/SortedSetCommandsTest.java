package dev.lapse.command.zset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import dev.lapse.testing.TestClient;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class SortedSetCommandsTest extends NodeTest {
    @Test
    void aScanCanLeaveTheScoresOut() {
        client.run("ZADD scanned 1 a")
                .expect("ZSCAN scanned 0 NOSCORES", List.of("0", List.of("a")))
                .expectError("ZSCAN scanned 0 NOVALUES", "ERR NOVALUES option can only be used in HSCAN")
                .expectError("ZSCAN scanned -1", "ERR invalid cursor");
    }

    @Test
    void optionsDecideWhichScoresChange() {
        client.expect("ZADD z XX 1 a", 0).expect("EXISTS z", 0).expect("ZADD z 1 a 2 b", 2);
        client.expect("ZADD z NX 9 a 3 c", 1).expect("ZADD z GT CH 0 a 5 b", 1).expect("ZADD z LT INCR 1 a", null);
        client.expect("ZINCRBY z 0.5 a", "1.5").expect("ZMSCORE z a b none", Arrays.asList("1.5", "5", null));
        client.expect("ZREVRANK z c WITHSCORE", List.of(1, "3")).expect("ZRANK z none", null);
    }

    @Test
    void aBadScoreChangesNothing() {
        client.run("ZADD z inf a").expectError("ZADD z 1 b nan c", "ERR value is not a valid float");
        client.expectError("ZINCRBY z -inf a", "ERR resulting score is not a number");
        client.expect("ZRANGE z 0 -1 WITHSCORES", List.of("a", "inf"));
    }

    @Test
    void rangesByRankScoreAndName() {
        client.run("ZADD z 1 a 2 b 3 c 4 d", "ZADD names 0 a 0 b 0 c");
        client.expect("ZRANGE z 0 1 REV", List.of("d", "c")).expect("ZRANGEBYSCORE z (1 3", List.of("b", "c"));
        client.expect("ZRANGE z +inf -inf BYSCORE REV LIMIT 1 2", List.of("c", "b"));
        client.expect("ZRANGEBYSCORE z 0 9 LIMIT -1 2", List.of()).expect("ZCOUNT z \"\" 1e999", 4);
        client.expect("ZREVRANGEBYLEX names (c -", List.of("b", "a")).expect("ZLEXCOUNT names + -", 0);
        client.expect("ZRANGESTORE z z 2 3 BYSCORE", 2).expect("ZRANGE z 0 -1", List.of("b", "c"));
        client.expectError("ZCOUNT z x 1", "ERR min or max is not a float");
        client.expectError("ZRANGE z 0 1 LIMIT 0 1", "ERR syntax error, LIMIT");
        assertThat(eventsOf("ZREMRANGEBYLEX names - +")).containsExactly("zremrangebylex names", "del names");
    }

    @Test
    void aLexicalRangeOverMixedScoresTravelsByRank() {
        client.run("ZADD mixed 1 a 2 b 3 c", "ZADD level 0 a 0 b");
        assertThat(effectsOf(
                        "ZRANGESTORE copy mixed [b + BYLEX",
                        "ZREMRANGEBYLEX mixed [a [b",
                        "ZREMRANGEBYLEX level [a [a"))
                .containsExactly(
                        "ZRANGESTORE copy mixed 1 2", "ZREMRANGEBYRANK mixed 0 1", "ZREMRANGEBYLEX level [a [a");
    }

    @Test
    void combinationsTakePlainSetsToo() {
        client.run("ZADD z 1 a 2 b inf c", "SADD s b c d", "SET out text EX 5");
        client.expect("ZUNION 2 z s WEIGHTS 0 2 WITHSCORES", List.of("a", "0", "b", "2", "c", "2", "d", "2"));
        client.expect("ZINTER 2 z s AGGREGATE MAX WITHSCORES", List.of("b", "2", "c", "inf"));
        client.expect("ZDIFF 3 s z none", List.of("d")).expect("ZINTERCARD 2 z s LIMIT 1", 1);
        client.expectError("ZUNION 2 z out", "WRONGTYPE")
                .expect("ZINTERSTORE out 2 z s", 2)
                .expect("TTL out", -1);
        assertThat(eventsOf("ZDIFFSTORE out 2 z z", "ZUNIONSTORE z 2 z z")).containsExactly("del out", "zunionstore z");
    }

    @Test
    void resp3PairsMembersWithScores() {
        client.run("HELLO 3", "ZADD z 1 a 2 b 3 c").expect("ZRANGE z 0 0 WITHSCORES", List.of(List.of("a", 1.0)));
        client.expect("ZPOPMIN z", List.of("a", 1.0)).expect("ZPOPMAX z 1", List.of(List.of("c", 3.0)));
        client.expect("ZRANDMEMBER z -2 WITHSCORES", List.of(List.of("b", 2.0), List.of("b", 2.0)));
    }

    @Test
    void aHugeSampleIsBoundedOrRefused() {
        client.run("ZADD z 1 a").expect("ZRANDMEMBER z 9223372036854775807", List.of("a"));
        client.expectError("ZRANDMEMBER z -9223372036854775807", "ERR value is out of range");
    }

    @Test
    void aScanGivesScoresAsText() {
        client.run("ZADD z 1.5 apple 2 pear").expect("ZSCAN z 0 MATCH a*", List.of("0", List.of("apple", "1.5")));
    }

    @Test
    void waitersAreServedInTurnAndTravelAsPlainPops() {
        TestClient first = waiting("BZPOPMAX z 0");
        TestClient second = waiting("BZMPOP 0 2 none z MIN COUNT 5");
        assertThat(effectsOf("ZADD z 1 a 2 b 3 c")).containsExactly("ZADD z 1 a 2 b 3 c", "ZPOPMAX z", "ZPOPMIN z 2");
        assertThat(first.replies()).containsExactly(List.of("z", "c", "3"));
        assertThat(second.replies()).containsExactly(List.of("z", List.of(List.of("a", "1"), List.of("b", "2"))));
    }

    @Test
    void aListDoesNotEndTheWaitForASortedSet() {
        TestClient waiter = waiting("BZPOPMIN z 1");
        client.run("RPUSH z a");
        assertThat(waiter.replies()).isEmpty();
        world.advance(1001);
        assertThat(waiter.rawReplies()).isEqualTo("*-1\r\n");
    }

    @Test
    void aggregateCountAddsWeightsAndTravelsAsItsResult() {
        client.run("ZADD one 5 a inf b", "ZADD two 7 b", "SADD three b c");
        client.expect("ZINTER 2 one two WEIGHTS 2 0.5 AGGREGATE COUNT WITHSCORES", List.of("b", "2.5"));
        assertThat(effectsOf("ZUNIONSTORE one 3 one two three AGGREGATE COUNT"))
                .containsExactly("MULTI", "DEL one", "ZADD one 1 a 1 c 3 b", "EXEC");
        assertThat(effectsOf("ZINTERSTORE one 2 one none AGGREGATE COUNT", "ZINTERSTORE one 1 none AGGREGATE COUNT"))
                .containsExactly("DEL one");
    }
}
