package dev.lapse.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lapse.config.ConfigException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Reads certificates and keys in the forms that OpenSSL writes. Of keys, Java and Netty alone take only PKCS #8. */
final class Pem {
    private static final Pattern BLOCK = Pattern.compile("(?s)-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \\1-----");
    private static final int SEQUENCE = 0x30;
    private static final int OCTET_STRING = 0x04;

    private Pem() {}

    /** There may be none. */
    static List<X509Certificate> certificates(Path file) {
        List<X509Certificate> certificates = new ArrayList<>();
        try {
            for (MatchResult block : blocks(file, "CERTIFICATE")) {
                certificates.add((X509Certificate) CertificateFactory.getInstance("X.509")
                        .generateCertificate(new ByteArrayInputStream(contentOf(block))));
            }
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new ConfigException("a certificate in " + file + " is damaged: " + e.getMessage(), e);
        }
        return certificates;
    }

    /** The private key that goes with a certificate's public one. */
    static PrivateKey key(Path file, String passphrase, PublicKey owner) {
        MatchResult block = blocks(file, "PRIVATE KEY").stream()
                .findFirst()
                .orElseThrow(() -> new ConfigException(file + " holds no private key in PEM"));
        if (block.group(2).contains("Proc-Type")) {
            throw new ConfigException(file + " is encrypted in an obsolete way: convert it with openssl pkcs8 -topk8");
        }
        try {
            PKCS8EncodedKeySpec encoded = switch (block.group(1)) {
                case "PRIVATE KEY" -> new PKCS8EncodedKeySpec(contentOf(block));
                case "ENCRYPTED PRIVATE KEY" -> decrypt(file, contentOf(block), passphrase);
                default -> wrap(contentOf(block), owner);
            };
            PrivateKey key = KeyFactory.getInstance(owner.getAlgorithm()).generatePrivate(encoded);
            if (isPair(key, owner)) {
                return key;
            }
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new ConfigException("the key in " + file + " is damaged or is not its certificate's", e);
        }
        throw new ConfigException("the key in " + file + " is not its certificate's");
    }

    private static List<MatchResult> blocks(Path file, String kind) {
        try {
            return BLOCK.matcher(Files.readString(file, ISO_8859_1))
                    .results()
                    .filter(block -> block.group(1).endsWith(kind))
                    .toList();
        } catch (IOException e) {
            throw new ConfigException(
                    "cannot read " + file + ": " + (e instanceof NoSuchFileException ? "no such file" : e), e);
        }
    }

    private static byte[] contentOf(MatchResult block) {
        return Base64.getMimeDecoder().decode(block.group(2));
    }

    private static PKCS8EncodedKeySpec decrypt(Path file, byte[] content, String passphrase) {
        try {
            EncryptedPrivateKeyInfo info = new EncryptedPrivateKeyInfo(content);
            // Java 17 names the real scheme of PBES2 only in its parameters.
            String scheme = info.getAlgName().startsWith("PBEWith")
                    ? info.getAlgName()
                    : String.valueOf(info.getAlgParameters());
            Cipher cipher = Cipher.getInstance(scheme);
            cipher.init(
                    Cipher.DECRYPT_MODE,
                    SecretKeyFactory.getInstance(scheme).generateSecret(new PBEKeySpec(passphrase.toCharArray())),
                    info.getAlgParameters());
            return info.getKeySpec(cipher);
        } catch (GeneralSecurityException | IOException e) {
            throw new ConfigException("cannot decrypt " + file + ": wrong passphrase, or not AES", e);
        }
    }

    /** PKCS #8 is a version, the algorithm as a public key also begins with it, and the bare RSA or EC key. */
    private static PKCS8EncodedKeySpec wrap(byte[] bareKey, PublicKey owner) {
        byte[] publicKey = owner.getEncoded();
        int start = publicKey[1] < 0 ? 2 + (publicKey[1] & 0x7f) : 2;
        byte[] algorithm = Arrays.copyOfRange(publicKey, start, start + 2 + publicKey[start + 1]);
        byte[] versionZero = {2, 1, 0};
        return new PKCS8EncodedKeySpec(der(SEQUENCE, versionZero, algorithm, der(OCTET_STRING, bareKey)));
    }

    private static byte[] der(int tag, byte[]... parts) {
        int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
        int lengthBytes = length < 0x80 ? 0 : length < 0x100 ? 1 : 2;
        ByteBuffer element = ByteBuffer.allocate(2 + lengthBytes + length).put((byte) tag);
        element.put((byte) (lengthBytes == 0 ? length : 0x80 + lengthBytes));
        for (int i = lengthBytes - 1; i >= 0; i--) {
            element.put((byte) (length >> (8 * i)));
        }
        Arrays.stream(parts).forEach(element::put);
        return element.array();
    }

    private static boolean isPair(PrivateKey key, PublicKey owner) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "RSA" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> key.getAlgorithm();
                });
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(owner);
        return signature.verify(signed);
    }
}
