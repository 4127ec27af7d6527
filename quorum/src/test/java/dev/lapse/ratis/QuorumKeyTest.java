package dev.lapse.ratis;

import static dev.lapse.ratis.Servers.failure;
import static dev.lapse.ratis.Servers.leaderOf;
import static dev.lapse.ratis.Servers.result;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lapse.config.MemberAddress;
import dev.lapse.consensus.ConsensusException;
import dev.lapse.testing.Openssl;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.TrustManager;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.grpc.GrpcUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QuorumKeyTest extends WithServers {
    private static final String EC = "ec -pkeyopt ec_paramgen_curve:P-256";

    @ParameterizedTest
    @ValueSource(strings = {EC, "rsa:2048"})
    void membersThatShareAKeyTalkUnderAnyHostName(String kind) throws Exception {
        Path key = makeKey("quorum", kind);
        Path fromWindows = Files.writeString(
                folder.resolve("copy.pem"), "\uFEFF" + Files.readString(key).replace("\n", "\r\n"));
        Server founder = servers.founders(1).get(0);
        founder.keyFile = key;
        founder.seed = "seed";
        Files.writeString(Files.createDirectories(founder.dir).resolve("seed"), "data");
        Server newcomer = servers.make();
        newcomer.keyFile = fromWindows;
        newcomer.address = new MemberAddress("localhost", newcomer.address.port(), newcomer.address.peerPort());

        result(leaderOf(List.of(founder.open())).log.add(newcomer.open().address));
        founder.commit("one");
        newcomer.awaitEntries("one");
        assertThat(newcomer.awaitSnapshot(1)).asString(UTF_8).isEqualTo("data");
        result(founder.log.handOver(null));
    }

    @Test
    void aPeerWithAnotherKeyOrNoneIsToldApart() throws Exception {
        List<Server> all = servers.founders(3);
        all.get(0).keyFile = makeKey("ours", EC);
        all.get(1).keyFile = makeKey("theirs", EC);
        all.forEach(Server::open);

        all.get(0).awaitWaitingFor(all.get(1).address.peerPort() + ": it has another quorum-key-file");
        all.get(0).awaitWaitingFor(all.get(2).address.peerPort() + ": it has no quorum-key-file");
        all.get(2)
                .awaitWaitingFor(all.get(0).address.peerPort()
                        + ": it closes the connection, as it would if it had a quorum-key-file");
    }

    @Test
    void aCallerThatTrustsTheMemberIsStillRefusedWithoutItsKey() throws Exception {
        Server member = servers.make();
        member.keyFile = makeKey("ours", EC);
        member.open();
        GrpcTlsConfig ours = QuorumKey.read(member.keyFile);
        GrpcTlsConfig theirs = QuorumKey.read(makeKey("theirs", EC));
        TrustManager trust = ours.getTrustManager().getTrustManager();

        assertThat(greets(member, ours)).isTrue();
        assertThat(greets(member, new GrpcTlsConfig(theirs.getKeyManager().getKeyManager(), trust, true)))
                .isFalse();
        assertThat(greets(member, new GrpcTlsConfig(null, trust, false))).isFalse();
    }

    @Test
    void aFileThatIsNoKeyIsRefusedInOneLine() throws Exception {
        String ours = Files.readString(makeKey("ours", EC));
        String theirs = Files.readString(makeKey("theirs", EC));
        String certificate = ours.substring(ours.indexOf("-----BEGIN CERT"));
        String otherKey = theirs.substring(0, theirs.indexOf("-----BEGIN CERT"));
        Path file = folder.resolve("bad.pem");

        assertThatThrownBy(() -> QuorumKey.read(file))
                .hasMessageContainingAll(file.toString(), "No such file", "openssl req");
        Map.of(
                        certificate,
                        "no -----BEGIN PRIVATE KEY",
                        otherKey,
                        "no -----BEGIN CERTIFICATE",
                        otherKey + certificate,
                        "for another key")
                .forEach((content, why) -> assertThatThrownBy(() -> QuorumKey.read(Files.writeString(file, content)))
                        .isInstanceOf(ConsensusException.class)
                        .hasMessageContaining(why));
    }

    private static boolean greets(Server member, GrpcTlsConfig tls) {
        Seat caller = new Seat(new Identity(MemberId.fresh(Servers.newAddress()), null, List.of()), () -> {});
        try (Links links = new Links("test", GrpcUtil.buildSslContextForClient(tls))) {
            CompletableFuture<Boolean> answered;
            do {
                answered = new Calls(caller, links)
                        .greet(member.address, false)
                        .handle((greeting, failure) ->
                                (failure != null && Failures.reason(failure).contains("does not answer"))
                                        ? null
                                        : failure == null);
            } while (result(answered) == null);
            return answered.join();
        }
    }

    private Path makeKey(String name, String kind) throws Exception {
        new Openssl(folder)
                .run("req -x509 -newkey " + kind + " -nodes -days 36500 -subj /CN=lapse -keyout " + name + ".pem -out "
                        + name + ".pem");
        return folder.resolve(name + ".pem");
    }
}
