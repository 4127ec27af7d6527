package dev.lapse.ratis;

import dev.lapse.config.MemberAddress;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;

/**
 * A member as Ratis knows it. The incarnation is made with its folder and lost with it, so a wiped member is a stranger: it
 * inherits neither its predecessor's vote nor credit for its entries, and has to be added like any other.
 */
record MemberId(MemberAddress address, String incarnation) {
    private static final SecureRandom RANDOM = new SecureRandom();

    static MemberId fresh(MemberAddress address) {
        return new MemberId(address, randomHex(8));
    }

    static MemberId parse(String text) {
        int mark = text.lastIndexOf('#');
        return new MemberId(MemberAddress.parse(text.substring(0, mark)), text.substring(mark + 1));
    }

    static MemberId of(RaftPeerId id) {
        return parse(id.toString());
    }

    static String randomHex(int bytes) {
        byte[] random = new byte[bytes];
        RANDOM.nextBytes(random);
        return HexFormat.of().formatHex(random);
    }

    RaftPeerId peerId() {
        return RaftPeerId.valueOf(toString());
    }

    RaftPeer peer() {
        return RaftPeer.newBuilder()
                .setId(peerId())
                .setAddress(HostNames.targetOf(address))
                .build();
    }

    @Override
    public String toString() {
        return address + "#" + incarnation;
    }
}
