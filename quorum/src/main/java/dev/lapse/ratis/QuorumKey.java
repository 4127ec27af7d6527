package dev.lapse.ratis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lapse.config.ConfigFiles;
import dev.lapse.config.QuorumSettings;
import dev.lapse.consensus.ConsensusException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslProvider;

/** The key that all members share. Each proves that it has it, and trusts that certificate alone, under any host name. */
final class QuorumKey {
    private static final Pattern BLOCK = Pattern.compile("-----BEGIN ([A-Z ]+)-----([^-]*)-----END \\1-----");

    private QuorumKey() {}

    static GrpcTlsConfig read(Path file) throws ConsensusException {
        try {
            String pem = Files.readString(file, ISO_8859_1);
            X509Certificate certificate = (X509Certificate) CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(block(pem, "CERTIFICATE")));
            PrivateKey key = privateKey(block(pem, "PRIVATE KEY"), certificate.getPublicKey());
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, null);
            store.setKeyEntry("member", key, new char[0], new Certificate[] {certificate});
            KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
            keys.init(store, new char[0]);
            return GrpcTlsConfig.newBuilder()
                    .setKeyManager(keys.getKeyManagers()[0])
                    .setTrustManager(new SameCertificate(certificate))
                    .setMutualTls(true)
                    .setSslProvider(SslProvider.JDK)
                    .setProtocols("TLSv1.3")
                    .build();
        } catch (IOException | GeneralSecurityException | IllegalArgumentException failure) {
            String reason = failure instanceof IOException io ? ConfigFiles.reason(io) : Failures.reason(failure);
            throw new ConsensusException(
                    "Cannot use " + QuorumSettings.QUORUM_KEY_FILE.name() + " " + file + ": " + reason
                            + ". Make one with openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
                            + " -days 36500 -subj /CN=lapse -keyout quorum.pem -out quorum.pem",
                    failure);
        }
    }

    private static byte[] block(String pem, String label) throws IOException {
        return BLOCK.matcher(pem)
                .results()
                .filter(block -> block.group(1).equals(label))
                .map(block -> Base64.getMimeDecoder().decode(block.group(2)))
                .findFirst()
                .orElseThrow(() -> new IOException("it has no -----BEGIN " + label + "-----"));
    }

    private static PrivateKey privateKey(byte[] encoded, PublicKey certified) throws GeneralSecurityException {
        String kind = certified.getAlgorithm();
        if (!kind.equals("EC") && !kind.equals("RSA")) {
            throw new KeyException("its key is " + kind + ", not EC or RSA");
        }
        PrivateKey key = KeyFactory.getInstance(kind).generatePrivate(new PKCS8EncodedKeySpec(encoded));
        Signature signature = Signature.getInstance(kind.equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(certified);
        if (!signature.verify(signed)) {
            throw new KeyException("its certificate is for another key");
        }
        return key;
    }

    private static final class SameCertificate extends X509ExtendedTrustManager {
        private final X509Certificate own;

        SameCertificate(X509Certificate own) {
            this.own = own;
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String kind) throws CertificateException {
            if (chain.length == 0 || !chain[0].equals(own)) {
                throw new CertificateException("Not this quorum's certificate");
            }
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String kind, Socket socket)
                throws CertificateException {
            checkClientTrusted(chain, kind);
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String kind, SSLEngine engine)
                throws CertificateException {
            checkClientTrusted(chain, kind);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String kind) throws CertificateException {
            checkClientTrusted(chain, kind);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String kind, Socket socket)
                throws CertificateException {
            checkClientTrusted(chain, kind);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String kind, SSLEngine engine)
                throws CertificateException {
            checkClientTrusted(chain, kind);
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
