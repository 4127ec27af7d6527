package dev.lapse.net;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.Programs;
import dev.lapse.testing.SocketClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Only a standalone server has native sockets. */
class DirectSocketIoTest extends SocketTest {
    @Test
    void whatTheKernelDoesNotTakeAtOnceFollowsInOrder(@TempDir Path folder) throws IOException {
        int port = startStandalone(folder, "--client-output-buffer-limit pubsub 0 0 0 --port " + Programs.freePort())
                .port();
        SocketClient slow = connect(port);
        SocketClient other = connect(port);
        slow.call("SUBSCRIBE", "news");

        // Over 16 MiB, which no socket holds. Its reader then makes room while more is sent.
        for (int number = 0; number < 60; number++) {
            assertThat(other.call("PUBLISH", "news", messageOf(number))).isEqualTo(1L);
            if (number >= 30) {
                expectMessage(slow, number - 30);
            }
        }
        for (int number = 30; number < 60; number++) {
            expectMessage(slow, number);
        }
        assertThat(slow.call("PING")).isEqualTo(List.of("pong", ""));
    }

    private static String messageOf(int number) {
        return (1000 + number + " ").repeat(number % 2 == 0 ? 230_000 : 3);
    }

    private static void expectMessage(SocketClient subscriber, int number) throws IOException {
        assertThat(List.of("message", "news", messageOf(number)).equals(subscriber.read()))
                .as("message %d", number)
                .isTrue();
    }
}
