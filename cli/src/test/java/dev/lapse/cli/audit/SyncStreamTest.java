package dev.lapse.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.cli.remote.Address;
import dev.lapse.cli.remote.Wire;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SyncStreamTest {
    @ParameterizedTest
    @ValueSource(strings = {"+OK", "-ERR Unrecognized REPLCONF option: version"})
    void valkeyIsToldAVersionWhoseFormatHoldsFieldDeadlines(String answer) throws Exception {
        try (ServerSocket valkey = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Wire wire = Wire.open(Address.loopback(valkey.getLocalPort()));
                Socket client = valkey.accept()) {
            FutureTask<byte[]> snapshot =
                    new FutureTask<>(() -> SyncStream.request(wire).readAllBytes());
            new Thread(snapshot).start();
            BufferedReader requests = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
            List<String> words = new ArrayList<>();
            for (String line = requests.readLine(); !line.equals("SYNC"); line = requests.readLine()) {
                if (line.startsWith("*")) {
                    client.getOutputStream().write((answer + "\r\n").getBytes(UTF_8));
                } else if (!line.startsWith("$")) {
                    words.add(line);
                }
            }
            client.getOutputStream().write("$4\r\ndata".getBytes(UTF_8));

            assertThat(words).containsSequence("REPLCONF", "version", "9.0.0");
            assertThat(snapshot.get()).asString(UTF_8).isEqualTo("data");
        }
    }
}
