package dev.lapse.cli.remote;

import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.File;
import java.util.List;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options and the environment variable that complete a URI. They are named as redis-cli names them. */
public final class Access {
    @Option(names = "--cacert", paramLabel = "FILE", description = "Authorities to trust for rediss://, in PEM.")
    private @Nullable File authorities;

    @Option(names = "--cert", paramLabel = "FILE", description = "Client certificate for rediss://, in PEM.")
    private @Nullable File certificate;

    @Option(names = "--key", paramLabel = "FILE", description = "Its private key, in PKCS #8 PEM.")
    private @Nullable File key;

    /** Throws {@link IllegalArgumentException} for a malformed URI or an unusable PEM file. */
    public Address resolve(String uri) {
        return resolve(List.of(uri)).get(0);
    }

    public List<Address> resolve(List<String> uris) {
        String password = System.getenv("REDISCLI_AUTH");
        List<Address> addresses = uris.stream()
                .map(uri -> Address.parse(uri, password == null || password.isEmpty() ? null : password, this))
                .toList();
        boolean plain = addresses.stream().allMatch(address -> address.tls() == null);
        if (plain && (authorities != null || certificate != null || key != null)) {
            throw new IllegalArgumentException("--cacert, --cert and --key need a rediss:// URI");
        }
        return addresses;
    }

    SSLSocketFactory tls() {
        if ((certificate == null) != (key == null)) {
            throw new IllegalArgumentException("--cert and --key go together");
        }
        SslContextBuilder builder = SslContextBuilder.forClient().sslProvider(SslProvider.JDK);
        if (authorities != null) {
            builder.trustManager(authorities);
        }
        if (certificate != null) {
            builder.keyManager(certificate, key);
        }
        try {
            return ((JdkSslContext) builder.build()).context().getSocketFactory();
        } catch (SSLException e) {
            throw new IllegalArgumentException("cannot set up TLS: " + e.getMessage(), e);
        }
    }
}
