package dev.lapse.quorum;

import dev.lapse.config.AccessSettings;
import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.config.MemberAddress;
import dev.lapse.config.PersistenceSettings;
import dev.lapse.config.QuorumSettings;
import dev.lapse.config.ServerSettings;
import dev.lapse.consensus.Setup;
import dev.lapse.engine.Engine;
import dev.lapse.host.Disk;
import dev.lapse.host.Endpoint;
import dev.lapse.keyspace.query.ReportedCounts;
import dev.lapse.persistence.folder.DataException;
import dev.lapse.persistence.snapshot.SnapshotFile;
import dev.lapse.persistence.snapshot.SnapshotListener;
import dev.lapse.replication.stream.Context;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works out from the settings and the folder who this member is, and what its log is opened with. */
final class Founding {
    static final String HOW_TO_MAKE_A_KEY =
            "Make a key with 'openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256"
                    + " -nodes -days 36500 -subj /CN=lapse -keyout quorum.pem -out quorum.pem', and start every member with a copy"
                    + " of that file as quorum-key-file.";

    private static final Logger LOG = LoggerFactory.getLogger(Founding.class);
    private static final Set<String> WILDCARDS = Set.of("0.0.0.0", "::");

    private final Context context;
    private final Config config;
    private final Disk disk;
    private final List<MemberAddress> founders;
    private final MemberAddress self;

    Founding(Context context, Disk disk, MemberFile file) {
        this.context = context;
        this.config = context.engine().config();
        this.disk = disk;
        List<MemberAddress> listed = config.get(QuorumSettings.QUORUM_MEMBERS);
        this.self = ownEntry(listed, file.get(MemberFile.Field.ADDRESS, MemberAddress::parse));
        boolean alone = config.get(QuorumSettings.CLUSTER_ENABLED)
                && listed.isEmpty()
                && config.get(QuorumSettings.QUORUM_ADDRESS).isEmpty();
        this.founders = alone ? List.of(self) : listed;
    }

    static boolean hasLog(Disk disk) throws IOException {
        return !disk.list(Setup.LOG_FOLDER).isEmpty();
    }

    MemberAddress self() {
        return self;
    }

    /** The peer port takes any write from whoever reaches it, so it needs a key wherever the other port needs care. */
    void requireKeyIfExposed(boolean hasPassword) {
        boolean exposed = !bindAddresses().stream().allMatch(Founding::isLoopback);
        if ((hasPassword || exposed)
                && config.get(QuorumSettings.QUORUM_KEY_FILE).isEmpty()) {
            throw new ConfigException("A member that " + (hasPassword ? "has a password" : "listens beyond loopback")
                    + " needs a key for its peer port. " + HOW_TO_MAKE_A_KEY);
        }
    }

    Setup setup(@Nullable String seed) {
        String key = config.get(QuorumSettings.QUORUM_KEY_FILE);
        int port = config.get(QuorumSettings.QUORUM_PORT);
        return new Setup(
                config.get(PersistenceSettings.DIR),
                self,
                founders,
                listenHost(),
                port == 0 ? self.peerPort() : port,
                key.isEmpty() ? null : config.resolve(key),
                seed,
                context.engine().host().workers()::wake);
    }

    /** For a first start, once a single server's files are loaded: goes on with the name of a snapshot of them, or with null. */
    void takeOverData(Consumer<@Nullable String> next) {
        Engine engine = context.engine();
        if (engine.keyspace().total(ReportedCounts::stored) == 0
                && engine.functionLibraries().sources().isEmpty()) {
            next.accept(null);
            return;
        }
        if (!founders.equals(List.of(self))) {
            throw new ConfigException(
                    disk.describe("") + " has a single server's data, which the other members would lack."
                            + " Start this server with quorum-members " + self
                            + " alone, and grow that with 'lapse quorum add'."
                            + " To join without the data, use an empty dir.");
        }
        LOG.info(
                "Founding a quorum of one with the data in {}. Its dump and its log are not read again.",
                disk.describe(""));
        context.persistence().snapshots().request(SnapshotFile.durable(disk, Compaction.PATH), new SnapshotListener() {
            @Override
            public void starting(BiConsumer<String, String> aux) {
                Checkpoint.START.toAux(aux);
            }

            @Override
            public void finished(long bytes) {
                next.accept(Compaction.PATH);
            }

            @Override
            public void failed(IOException cause) {
                context.engine().timers().after(0, () -> {
                    throw new ConfigException(
                            "Cannot write the quorum's first snapshot: " + DataException.reason(cause), cause);
                });
            }
        });
    }

    private MemberAddress ownEntry(List<MemberAddress> listed, Optional<MemberAddress> saved) {
        String given = config.get(QuorumSettings.QUORUM_ADDRESS);
        if (given.contains("@")) {
            return MemberAddress.parse(given);
        }
        int port = config.get(ServerSettings.PORT) == 0
                ? config.get(AccessSettings.TLS_PORT)
                : config.get(ServerSettings.PORT);
        String host = bindAddresses().get(0);
        if (given.isEmpty() && WILDCARDS.contains(host)) {
            return saved.orElseThrow(() -> new ConfigException("With bind " + host
                    + " this member cannot tell its own address. Set quorum-address to its entry."));
        }
        String name = given.isEmpty() ? new Endpoint(host, port).toString() : given;
        Optional<MemberAddress> known = Stream.concat(saved.stream(), listed.stream())
                .filter(member -> member.name().equalsIgnoreCase(name))
                .findFirst();
        return known.or(() -> given.isEmpty() ? saved.filter(member -> member.port() == port) : Optional.empty())
                .orElseGet(() -> MemberAddress.parse(name));
    }

    private String listenHost() {
        List<String> addresses = bindAddresses();
        return addresses.contains(self.host())
                ? self.host()
                : addresses.stream()
                        .filter(host -> !isLoopback(host))
                        .findFirst()
                        .orElse(addresses.get(0));
    }

    private List<String> bindAddresses() {
        List<String> addresses = config.get(ServerSettings.BIND).stream()
                .map(address -> address.replaceFirst("^-", ""))
                .map(address -> address.equals("*") ? "0.0.0.0" : address.equals("::*") ? "::" : address)
                .toList();
        if (addresses.isEmpty()) {
            throw new ConfigException("A member of a quorum needs a bind address");
        }
        return addresses;
    }

    private static boolean isLoopback(String host) {
        return host.equals("localhost") || new Endpoint(host, 1).isLocal();
    }
}
