package dev.lapse.embed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LinkTest {
    private ServerSocket target;
    private Link link;
    private Socket near;
    private Socket far;

    @BeforeEach
    void connectThroughALink() throws IOException {
        target = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        link = Link.to(target.getLocalPort());
        near = dial();
        far = target.accept();
    }

    @AfterEach
    void closeAll() throws IOException {
        link.close();
        near.close();
        far.close();
        target.close();
    }

    @Test
    void aHoldLosesNothingAndTheHangUpComesLast() throws IOException {
        byte[] sent = new byte[1 << 20];
        new Random(1).nextBytes(sent);
        link.hold();
        near.getOutputStream().write(sent);
        near.close();
        assertSilent(far);
        link.release();
        assertThat(far.getInputStream().readAllBytes()).isEqualTo(sent);
    }

    @Test
    void aDelayAppliesBothWaysAndCanBeLifted() throws IOException {
        link.delay(Duration.ofHours(1));
        near.getOutputStream().write(1);
        far.getOutputStream().write(2);
        assertSilent(far);
        assertSilent(near);
        link.delay(Duration.ofMillis(1));
        assertThat(far.getInputStream().read()).isEqualTo(1);
        assertThat(near.getInputStream().read()).isEqualTo(2);
    }

    @Test
    void aCutDropsConnectionsAndTurnsNewOnesAwayUntilReleased() throws IOException {
        link.cut();
        assertThat(near.getInputStream().read()).isEqualTo(-1);
        assertThat(far.getInputStream().read()).isEqualTo(-1);
        try (Socket refused = dial()) {
            assertThat(refused.getInputStream().read()).isEqualTo(-1);
        }
        link.release();
        try (Socket again = dial();
                Socket accepted = target.accept()) {
            again.getOutputStream().write(7);
            assertThat(accepted.getInputStream().read()).isEqualTo(7);
        }
    }

    private Socket dial() throws IOException {
        return new Socket(InetAddress.getLoopbackAddress(), link.port());
    }

    private static void assertSilent(Socket socket) throws IOException {
        socket.setSoTimeout(50);
        assertThatThrownBy(() -> socket.getInputStream().read()).isInstanceOf(SocketTimeoutException.class);
        socket.setSoTimeout(0);
    }
}
