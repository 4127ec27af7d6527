package dev.lapse.faults;

import dev.lapse.embed.Link;
import dev.lapse.testing.Patience;
import dev.lapse.testing.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Three members whose links can be cut one by one. Each resolves the others' names to loopback addresses of its own, where a
 * relay listens, so every direction of every pair has one.
 */
final class Processes implements AutoCloseable {
    private static final long[] CLOCK_ERRORS_SECONDS = {-300, 0, 300};

    final List<MemberProcess> members = new ArrayList<>();
    private final Map<List<MemberProcess>, Link> links = new HashMap<>();

    Processes(Path folder) throws IOException {
        int size = CLOCK_ERRORS_SECONDS.length;
        Iterator<Integer> ports = IntStream.generate(Programs::freePort)
                .distinct()
                .limit(3L * size)
                .boxed()
                .toList()
                .iterator();
        List<Integer> advertised = Stream.generate(ports::next).limit(size).toList();
        List<Integer> listening = Stream.generate(ports::next).limit(size).toList();
        for (int n = 0; n < size; n++) {
            int port = ports.next();
            members.add(new MemberProcess(
                    "member" + n + ":" + port + "@" + advertised.get(n),
                    port,
                    folder.resolve("member" + n),
                    folder.resolve("hosts" + n),
                    CLOCK_ERRORS_SECONDS[n]));
        }
        String founders =
                String.join(" ", members.stream().map(member -> member.entry).toList());
        for (int from = 0; from < size; from++) {
            StringBuilder hosts = new StringBuilder("127.0.0.1 localhost\n");
            for (int to = 0; to < size; to++) {
                String address = "127.0." + (from + 1) + "." + (to + 1);
                hosts.append(address).append(" member").append(to).append('\n');
                links.put(
                        List.of(members.get(from), members.get(to)),
                        Link.between(
                                new InetSocketAddress(InetAddress.getByName(address), advertised.get(to)),
                                new InetSocketAddress(InetAddress.getLoopbackAddress(), listening.get(to))));
            }
            Files.writeString(folder.resolve("hosts" + from), hosts);
            members.get(from)
                    .configure(
                            "--quorum-members",
                            founders,
                            "--quorum-port",
                            listening.get(from).toString());
            members.get(from).configure("--quorum-snapshot-min-size", "1mb", "--enable-debug-command", "yes");
        }
    }

    /** Once every member serves. */
    MemberProcess awaitPrimary() {
        return Patience.await("all members to serve")
                .pollInterval(Duration.ofMillis(100))
                .until(this::primaryIfAllServe, Optional::isPresent)
                .orElseThrow();
    }

    /** Holds back all that goes over the connections which these pairs, as from and to, have made. */
    void hold(BiPredicate<MemberProcess, MemberProcess> which) {
        links.forEach((ends, link) -> {
            if (which.test(ends.get(0), ends.get(1))) {
                link.hold();
            }
        });
    }

    void heal() {
        links.values().forEach(Link::release);
    }

    @Override
    public void close() {
        try {
            for (MemberProcess member : members) {
                member.kill();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        links.values().forEach(Link::close);
    }

    private Optional<MemberProcess> primaryIfAllServe() throws IOException {
        for (MemberProcess member : members) {
            if (!member.isAlive()) {
                throw new AssertionError(member.entry + " has stopped:\n" + Files.readString(member.log()));
            }
        }
        boolean allServe = members.stream().allMatch(member -> member.ask(1000, "DBSIZE") instanceof Long);
        return members.stream()
                .filter(member -> allServe
                        && member.ask(1000, "INFO", "quorum") instanceof String info
                        && info.contains("quorum_primary:" + member.entry)
                        && info.split("votes=1,up=1", -1).length == members.size() + 1)
                .findFirst();
    }
}
