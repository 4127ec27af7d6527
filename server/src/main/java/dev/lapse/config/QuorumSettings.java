package dev.lapse.config;

import static dev.lapse.config.Syntaxes.TCP_PORT;
import static dev.lapse.config.Syntaxes.TEXT;
import static dev.lapse.config.Syntaxes.sizeFrom;
import static dev.lapse.config.Trait.FIXED;

import dev.lapse.bytes.Bytes;
import java.util.List;

/** Being a member of a quorum. */
public final class QuorumSettings {
    static final Section SECTION = new Section(6, "Quorum");

    public static final Setting<List<MemberAddress>> QUORUM_MEMBERS = SECTION.add(
            "quorum-members",
            new Members(),
            List.of(),
            "The founders, each as `host:port[@peer-port]`. Only a member's first start reads it.",
            FIXED);
    public static final Setting<String> QUORUM_ADDRESS = SECTION.add(
            "quorum-address",
            TEXT,
            "",
            "This member's own entry, if that is not the first `bind` address and `port`.",
            FIXED);
    public static final Setting<Integer> QUORUM_PORT = SECTION.add(
            "quorum-port", TCP_PORT, 0, "Where to listen for members; 0 is the peer port in its own entry.", FIXED);
    public static final Setting<String> QUORUM_NAME =
            SECTION.add("quorum-name", TEXT, "lapse", "The name that Sentinel clients ask for.", FIXED);
    public static final Setting<String> QUORUM_KEY_FILE = SECTION.add(
            "quorum-key-file",
            TEXT,
            "",
            "A PEM file with the key and certificate that all members share, and that admits them to the peer port.",
            FIXED);
    public static final Setting<Long> QUORUM_SNAPSHOT_MIN_SIZE = SECTION.add(
            "quorum-snapshot-min-size",
            sizeFrom(1),
            64L << 20,
            "A member takes a snapshot once its log has grown by this much, and by the size of its last snapshot.");

    public static final Setting<Boolean> CLUSTER_ENABLED = SECTION.add(
            "cluster-enabled",
            Syntaxes.YES_NO,
            false,
            "The quorum is a shard, and speaks Redis Cluster to clients.",
            FIXED);

    private QuorumSettings() {}

    private static final class Members implements Syntax<List<MemberAddress>> {
        @Override
        public List<MemberAddress> parse(List<Bytes> words, List<MemberAddress> previous) {
            List<MemberAddress> members = words.stream()
                    .filter(word -> !word.isEmpty())
                    .map(word -> MemberAddress.parse(word.toString()))
                    .toList();
            if (members.stream().map(MemberAddress::name).distinct().count() < members.size()) {
                throw new ConfigException("a member is named twice");
            }
            return members;
        }

        @Override
        public List<Bytes> format(List<MemberAddress> members) {
            return members.stream().map(member -> Bytes.of(member.toString())).toList();
        }

        @Override
        public String hint() {
            return "addresses";
        }
    }
}
