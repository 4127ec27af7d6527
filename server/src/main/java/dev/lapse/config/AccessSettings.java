package dev.lapse.config;

import static dev.lapse.config.Syntaxes.BINARY;
import static dev.lapse.config.Syntaxes.COUNT;
import static dev.lapse.config.Syntaxes.NATURAL;
import static dev.lapse.config.Syntaxes.TCP_PORT;
import static dev.lapse.config.Syntaxes.TEXT;
import static dev.lapse.config.Syntaxes.YES_NO;
import static dev.lapse.config.Syntaxes.oneOf;
import static dev.lapse.config.Trait.FIXED;
import static dev.lapse.config.Trait.REAPPLIED;
import static dev.lapse.config.Trait.SENSITIVE;

import dev.lapse.bytes.Bytes;

/** Passwords, users and TLS. */
public final class AccessSettings {
    static final Section SECTION = new Section(4, "Access");

    public static final Setting<Bytes> REQUIREPASS =
            SECTION.add("requirepass", BINARY, Bytes.EMPTY, "The default user's password.", SENSITIVE, REAPPLIED);
    public static final Setting<String> ACLFILE =
            SECTION.add("aclfile", TEXT, "", "A file of users, for start-up, `ACL LOAD` and `ACL SAVE`.", FIXED);
    public static final Setting<Long> ACLLOG_MAX_LEN =
            SECTION.add("acllog-max-len", COUNT, 128L, "The refusals that `ACL LOG` keeps.");
    public static final Setting<String> ACL_PUBSUB_DEFAULT = SECTION.add(
            "acl-pubsub-default",
            oneOf("allchannels resetchannels"),
            "resetchannels",
            "Whether a new user starts with every channel or with none.");
    public static final Setting<Integer> TLS_PORT =
            SECTION.add("tls-port", TCP_PORT, 0, "The port for TLS clients; 0 opens none.");
    public static final Setting<String> TLS_CERT_FILE =
            SECTION.add("tls-cert-file", TEXT, "", "The server's certificate chain, in PEM.", REAPPLIED);
    public static final Setting<String> TLS_KEY_FILE =
            SECTION.add("tls-key-file", TEXT, "", "That certificate's private key, in PEM.", REAPPLIED);
    public static final Setting<String> TLS_KEY_FILE_PASS =
            SECTION.add("tls-key-file-pass", TEXT, "", "That key's passphrase.", SENSITIVE);
    public static final Setting<String> TLS_CLIENT_CERT_FILE = SECTION.add(
            "tls-client-cert-file",
            TEXT,
            "",
            "The certificate for connections that the server opens, if it is another.",
            REAPPLIED);
    public static final Setting<String> TLS_CLIENT_KEY_FILE =
            SECTION.add("tls-client-key-file", TEXT, "", "That certificate's private key.", REAPPLIED);
    public static final Setting<String> TLS_CLIENT_KEY_FILE_PASS =
            SECTION.add("tls-client-key-file-pass", TEXT, "", "That key's passphrase.", SENSITIVE);
    public static final Setting<String> TLS_CA_CERT_FILE = SECTION.add(
            "tls-ca-cert-file", TEXT, "", "The authorities whose certificates are trusted, in PEM.", REAPPLIED);
    public static final Setting<String> TLS_CA_CERT_DIR =
            SECTION.add("tls-ca-cert-dir", TEXT, "", "A folder of such files.", REAPPLIED);
    public static final Setting<ClientCertificates> TLS_AUTH_CLIENTS = SECTION.add(
            "tls-auth-clients",
            oneOf(ClientCertificates.values()),
            ClientCertificates.YES,
            "Whether a client must show a trusted certificate.");
    public static final Setting<Boolean> TLS_REPLICATION =
            SECTION.add("tls-replication", YES_NO, false, "A replica reaches its primary over TLS.");
    public static final Setting<Boolean> TLS_CLUSTER =
            SECTION.add("tls-cluster", YES_NO, false, "`MIGRATE` reaches its target over TLS, and a shard the others.");
    public static final Setting<String> TLS_PROTOCOLS =
            SECTION.add("tls-protocols", TEXT, "", "The versions on offer, such as `\"TLSv1.2 TLSv1.3\"`.");
    public static final Setting<String> TLS_CIPHERS =
            SECTION.add("tls-ciphers", TEXT, "", "The ciphers for TLS 1.2, with colons between.");
    public static final Setting<String> TLS_CIPHERSUITES =
            SECTION.add("tls-ciphersuites", TEXT, "", "The cipher suites for TLS 1.3, with colons between.");
    public static final Setting<Boolean> TLS_PREFER_SERVER_CIPHERS =
            SECTION.add("tls-prefer-server-ciphers", YES_NO, false, "The server's order of ciphers decides.");
    public static final Setting<Boolean> TLS_SESSION_CACHING =
            SECTION.add("tls-session-caching", YES_NO, true, "Lets clients resume a session.");
    public static final Setting<Integer> TLS_SESSION_CACHE_SIZE =
            SECTION.add("tls-session-cache-size", NATURAL, 20_480, "The sessions kept; 0 is no limit.");
    public static final Setting<Integer> TLS_SESSION_CACHE_TIMEOUT =
            SECTION.add("tls-session-cache-timeout", NATURAL, 300, "Seconds that a session is kept.");

    private AccessSettings() {}
}
