package dev.lapse.net;

import static dev.lapse.config.AccessSettings.TLS_AUTH_CLIENTS;
import static dev.lapse.config.AccessSettings.TLS_CA_CERT_DIR;
import static dev.lapse.config.AccessSettings.TLS_CA_CERT_FILE;
import static dev.lapse.config.AccessSettings.TLS_CERT_FILE;
import static dev.lapse.config.AccessSettings.TLS_CIPHERS;
import static dev.lapse.config.AccessSettings.TLS_CIPHERSUITES;
import static dev.lapse.config.AccessSettings.TLS_CLIENT_CERT_FILE;
import static dev.lapse.config.AccessSettings.TLS_CLIENT_KEY_FILE;
import static dev.lapse.config.AccessSettings.TLS_CLIENT_KEY_FILE_PASS;
import static dev.lapse.config.AccessSettings.TLS_CLUSTER;
import static dev.lapse.config.AccessSettings.TLS_KEY_FILE;
import static dev.lapse.config.AccessSettings.TLS_KEY_FILE_PASS;
import static dev.lapse.config.AccessSettings.TLS_PREFER_SERVER_CIPHERS;
import static dev.lapse.config.AccessSettings.TLS_PROTOCOLS;
import static dev.lapse.config.AccessSettings.TLS_REPLICATION;
import static dev.lapse.config.AccessSettings.TLS_SESSION_CACHE_SIZE;
import static dev.lapse.config.AccessSettings.TLS_SESSION_CACHE_TIMEOUT;
import static dev.lapse.config.AccessSettings.TLS_SESSION_CACHING;

import dev.lapse.config.ClientCertificates;
import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.config.Setting;
import io.netty.channel.Channel;
import io.netty.handler.ssl.CipherSuiteConverter;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;

/** The TLS settings and their files, as they were at one moment. */
final class TlsContexts {
    private static final List<String> VERSIONS = List.of("TLSv1.3", "TLSv1.2");

    /** OpenSSL's words for all the sound ciphers, and for leaving out kinds that Java does not enable anyway. */
    private static final Set<String> ALL_CIPHERS = Set.of("DEFAULT", "HIGH", "ALL");

    private static final Pattern NO_WEAK_CIPHERS =
            Pattern.compile("[!-](MEDIUM|LOW|EXP|EXPORT|[ae]?NULL|MD5|RC4|3?DES|PSK|SRP)");

    private final Config config;
    private final SslContext server;
    private final SslContext client;

    TlsContexts(Config config) {
        this.config = config;
        try {
            server = buildServer();
            client = buildClient();
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new ConfigException("cannot set up TLS: " + e.getMessage(), e);
        }
    }

    void addServerSide(Channel channel, Executor handshakes) {
        SslHandler handler = newHandler(server, channel, handshakes);
        SSLEngine engine = handler.engine();
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setUseCipherSuitesOrder(config.get(TLS_PREFER_SERVER_CIPHERS));
        engine.setSSLParameters(parameters);
        channel.pipeline().addFirst(handler);
    }

    void addClientSide(Channel channel, Executor handshakes) {
        channel.pipeline().addFirst(newHandler(client, channel, handshakes));
    }

    private static SslHandler newHandler(SslContext context, Channel channel, Executor handshakes) {
        SslHandler handler = context.newHandler(channel.alloc(), handshakes);
        handler.setCumulator(new HeapCumulator());
        return handler;
    }

    private SslContext buildServer() throws IOException, GeneralSecurityException {
        List<X509Certificate> chain = certificatesOf(TLS_CERT_FILE);
        var key = Pem.key(
                pathOf(TLS_KEY_FILE),
                config.get(TLS_KEY_FILE_PASS),
                chain.get(0).getPublicKey());
        SslContext context = common(SslContextBuilder.forServer(key, chain))
                .clientAuth(
                        switch (config.get(TLS_AUTH_CLIENTS)) {
                            case YES -> ClientAuth.REQUIRE;
                            case OPTIONAL -> ClientAuth.OPTIONAL;
                            case NO -> ClientAuth.NONE;
                        })
                .build();
        // Java cannot switch resumption off for one context, so without caching a session lasts a second.
        boolean caching = config.get(TLS_SESSION_CACHING);
        context.sessionContext().setSessionCacheSize(caching ? config.get(TLS_SESSION_CACHE_SIZE) : 1);
        context.sessionContext().setSessionTimeout(caching ? config.get(TLS_SESSION_CACHE_TIMEOUT) : 1);
        return context;
    }

    private SslContext buildClient() throws IOException, GeneralSecurityException {
        boolean own = !config.get(TLS_CLIENT_CERT_FILE).isEmpty();
        List<X509Certificate> chain = certificatesOf(own ? TLS_CLIENT_CERT_FILE : TLS_CERT_FILE);
        var key = Pem.key(
                pathOf(own ? TLS_CLIENT_KEY_FILE : TLS_KEY_FILE),
                config.get(own ? TLS_CLIENT_KEY_FILE_PASS : TLS_KEY_FILE_PASS),
                chain.get(0).getPublicKey());
        // As in Redis, the authority vouches for the peer: Sentinel hands out addresses that no certificate names.
        return common(SslContextBuilder.forClient().keyManager(key, chain))
                .endpointIdentificationAlgorithm(null)
                .build();
    }

    private SslContextBuilder common(SslContextBuilder builder) throws IOException, GeneralSecurityException {
        List<String> available =
                List.of(SSLContext.getDefault().getDefaultSSLParameters().getCipherSuites());
        List<String> ciphers = new ArrayList<>(ciphersOf(TLS_CIPHERSUITES, available, false));
        ciphers.addAll(ciphersOf(TLS_CIPHERS, available, true));
        List<X509Certificate> authorities = authorities();
        if (!authorities.isEmpty()) {
            builder.trustManager(authorities);
        } else if (config.get(TLS_AUTH_CLIENTS) != ClientCertificates.NO
                || config.get(TLS_REPLICATION)
                || config.get(TLS_CLUSTER)) {
            throw new ConfigException("tls-ca-cert-file or tls-ca-cert-dir must hold a certificate for"
                    + " tls-auth-clients, tls-replication and tls-cluster");
        }
        return builder.sslProvider(SslProvider.JDK).protocols(versions()).ciphers(ciphers);
    }

    private List<X509Certificate> authorities() throws IOException {
        List<X509Certificate> authorities = new ArrayList<>();
        if (!config.get(TLS_CA_CERT_FILE).isEmpty()) {
            authorities.addAll(certificatesOf(TLS_CA_CERT_FILE));
        }
        if (!config.get(TLS_CA_CERT_DIR).isEmpty()) {
            try (Stream<Path> files = Files.list(pathOf(TLS_CA_CERT_DIR))) {
                files.filter(Files::isRegularFile).map(Pem::certificates).forEach(authorities::addAll);
            }
        }
        return authorities;
    }

    /** Like OpenSSL under its own policy, it passes over the obsolete versions in a list. */
    private List<String> versions() {
        String text = config.get(TLS_PROTOCOLS).strip();
        if (text.isEmpty()) {
            return VERSIONS;
        }
        List<String> asked = List.of(text.split("\\s+"));
        List<String> versions = VERSIONS.stream()
                .filter(version -> asked.stream().anyMatch(version::equalsIgnoreCase))
                .toList();
        if (versions.isEmpty() || !asked.stream().allMatch(word -> word.matches("(?i)TLSv1(\\.[123])?"))) {
            throw new ConfigException("tls-protocols takes TLSv1.2 and TLSv1.3, not '" + text + "'");
        }
        return versions;
    }

    private List<String> ciphersOf(Setting<String> setting, List<String> available, boolean forTls12) {
        // Only the names of TLS 1.2 have a key exchange before "WITH".
        List<String> known = available.stream()
                .filter(name -> name.contains("_WITH_") == forTls12)
                .toList();
        List<String> chosen = new ArrayList<>();
        List<String> barred = new ArrayList<>();
        for (String word : (config.get(setting).isEmpty() ? "DEFAULT" : config.get(setting)).split("[:, ]+", -1)) {
            boolean bars = word.startsWith("!") || word.startsWith("-");
            Consumer<String> note = bars ? barred::add : chosen::add;
            String name = bars ? word.substring(1) : word;
            String javaName = known.contains(name) ? name : CipherSuiteConverter.toJava(name, "TLS");
            if (ALL_CIPHERS.contains(name)) {
                known.forEach(note);
            } else if (javaName != null && known.contains(javaName)) {
                note.accept(javaName);
            } else if (!NO_WEAK_CIPHERS.matcher(word).matches()) {
                throw new ConfigException(setting + " has '" + word + "', which is not the name of a cipher on offer");
            }
        }
        return chosen.stream().filter(name -> !barred.contains(name)).distinct().toList();
    }

    private List<X509Certificate> certificatesOf(Setting<String> setting) {
        List<X509Certificate> certificates = Pem.certificates(pathOf(setting));
        if (certificates.isEmpty()) {
            throw new ConfigException(pathOf(setting) + " holds no certificate in PEM");
        }
        return certificates;
    }

    private Path pathOf(Setting<String> setting) {
        if (config.get(setting).isEmpty()) {
            throw new ConfigException("TLS needs " + setting);
        }
        return config.resolve(config.get(setting));
    }
}
