package dev.lapse.quorum;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.TestClient;
import org.junit.jupiter.api.Test;

class UsersTest extends ThreeMembers {
    UsersTest() {
        super("--quorum-key-file", "quorum.pem", "--requirepass", "first", "--quorum-snapshot-min-size", "10kb");
        client.run("AUTH first");
    }

    @Test
    void aChangeOnThePrimaryReachesEveryMember() {
        client.run("ACL SETUSER worker on >secret ~job:* +@all \"(~log:* +get)\"", "CONFIG SET requirepass second");

        TestClient visitor =
                follower.connect().expectError("AUTH first", "WRONGPASS").run("AUTH worker secret");
        visitor.expect("GET log:1", null).expectError("GET other", "NOPERM");
        client.run("ACL DELUSER worker");
        assertThat(visitor.isClosed()).isTrue();
    }

    @Test
    void aWithdrawnPasswordDoesNotWorkWhileAMemberHasYetToReadItsLog() {
        client.run("CONFIG SET requirepass second");
        quorum.isolate(follower);
        quorum.kill(follower);

        follower.boot();

        follower.connect().expectError("AUTH first", "WRONGPASS").run("AUTH second");
    }

    @Test
    void aWipedMemberGetsTheUsersWithTheSnapshot() {
        client.run("CONFIG SET requirepass second", "SET filler " + "x".repeat(20_000));
        world.advance(100);
        assertThat(quorum.standingOf(primary).snapshotIndex()).isPositive();

        quorum.wipe(follower);
        follower.boot();
        world.advance(2000);

        follower.connect().run("AUTH second").expect("STRLEN filler", 20_000);
    }

    @Test
    void aChangeThatIsNeverCommittedIsNeitherAcknowledgedNorKept() {
        quorum.isolate(primary);
        client.send("ACL SETUSER worker on >secret +@all");
        world.advance(3000);

        assertThat(client.replies()).isEmpty();
        primary.connect().expectError("AUTH worker secret", "WRONGPASS");
    }
}
