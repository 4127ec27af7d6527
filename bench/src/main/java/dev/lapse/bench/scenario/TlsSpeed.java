package dev.lapse.bench.scenario;

import static dev.lapse.bench.rig.Checks.check;

import dev.lapse.bench.report.Metric;
import dev.lapse.bench.report.Target;
import dev.lapse.bench.report.Unit;
import dev.lapse.bench.rig.Loader;
import dev.lapse.bench.rig.Rates;
import dev.lapse.bench.rig.RedisBenchmark;
import dev.lapse.bench.rig.Rig;
import dev.lapse.bench.rig.Server;
import java.io.IOException;
import java.util.List;

/** Values of 20 KB are written and read over TLS, with a certificate on both sides. */
final class TlsSpeed implements Scenario {
    private static final Metric SET =
            new Metric("SET of 20 KB over TLS, pipeline 16", Unit.PER_CPU_SECOND, Target.ratio(1));
    private static final Metric GET =
            new Metric("GET of 20 KB over TLS, pipeline 16", Unit.PER_CPU_SECOND, Target.ratio(1));
    private static final String VALUE = "0123456789".repeat(2000);

    /** Over TLS, redis-benchmark 7.0 leaves Nagle's algorithm on, so that a lone SET of this size would wait 40 ms. */
    private static final int PIPELINE = 16;

    @Override
    public List<String> tools() {
        return List.of("openssl");
    }

    @Override
    public int warmUpSeconds() {
        return 15;
    }

    @Override
    public Round prepare(Rig rig) throws IOException {
        // One certificate is the authority's, the server's and the client's.
        String certificate = rig.file("tls.crt").toString();
        String key = rig.file("tls.key").toString();
        rig.run(List.of(
                "openssl",
                "req",
                "-x509",
                "-nodes",
                "-newkey",
                "ec",
                "-pkeyopt",
                "ec_paramgen_curve:P-256",
                "-subj",
                "/CN=bench",
                "-keyout",
                key,
                "-out",
                certificate));
        String port = String.valueOf(Rig.freePort());
        Server server = rig.start(
                "--tls-port",
                port,
                "--tls-cert-file",
                certificate,
                "--tls-key-file",
                key,
                "--tls-ca-cert-file",
                certificate);
        List<String> access =
                List.of("-p", port, "--tls", "--cert", certificate, "--key", key, "--cacert", certificate);

        int keys = rig.scaled(2000);
        int requests = rig.scaled(60_000);
        RedisBenchmark writes =
                new RedisBenchmark(List.of("SET", Locks.KEY, VALUE, "EX", "3600"), requests, PIPELINE, keys);
        RedisBenchmark reads = new RedisBenchmark(Locks.GET, requests, PIPELINE, keys);
        Loader.load(server, keys, writes.command());
        return () -> {
            Rates written = carry(writes, server, access, "total_net_input_bytes");
            Rates read = carry(reads, server, access, "total_net_output_bytes");
            server.expectKeys(keys);
            check(server.number("stats", "keyspace_misses") == 0, "a read missed");
            check(VALUE.equals(server.client().get(server.client().randomKey())), "a value has changed");
            return List.of(SET.is(written.perCpuSecond()), GET.is(read.perCpuSecond()));
        };
    }

    private static Rates carry(RedisBenchmark load, Server server, List<String> access, String counter)
            throws IOException {
        long bytesBefore = server.number("stats", counter);
        Rates rates = load.run(server, access);
        long bytes = server.number("stats", counter) - bytesBefore;
        check(bytes >= (long) load.requests() * VALUE.length(), counter + " grew by only " + bytes);
        return rates;
    }
}
