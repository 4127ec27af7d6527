package dev.lapse.acl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Digests;
import dev.lapse.config.ConfigException;
import java.security.MessageDigest;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A user's passwords, held only as SHA-256 hashes in hexadecimal. */
final class Passwords {
    private final Set<String> hashes = new LinkedHashSet<>();
    private boolean acceptsAny;

    void copyFrom(Passwords other) {
        hashes.addAll(other.hashes);
        acceptsAny = other.acceptsAny;
    }

    void reset(boolean acceptAny) {
        hashes.clear();
        acceptsAny = acceptAny;
    }

    /** Applies a rule that starts with one of {@code > < # !}. */
    void apply(String rule) {
        char action = rule.charAt(0);
        String hash = action == '>' || action == '<' ? hash(Rules.bytes(rule.substring(1))) : rule.substring(1);
        if (!hash.matches("[0-9a-f]{64}")) {
            throw new ConfigException(
                    "The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters");
        }
        if (action == '>' || action == '#') {
            hashes.add(hash);
            acceptsAny = false;
        } else if (!hashes.remove(hash)) {
            throw new ConfigException("The password you are trying to remove from the user does not exist");
        }
    }

    boolean acceptsAny() {
        return acceptsAny;
    }

    /** Takes the same time wherever a wrong password differs, and whichever hash a right one matches. */
    boolean accepts(Bytes password) {
        byte[] offered = hash(password).getBytes(ISO_8859_1);
        boolean accepted = acceptsAny;
        for (String hash : hashes) {
            accepted |= MessageDigest.isEqual(offered, hash.getBytes(ISO_8859_1));
        }
        return accepted;
    }

    List<String> hashes() {
        return List.copyOf(hashes);
    }

    private static String hash(Bytes password) {
        return Digests.hex("SHA-256", password);
    }
}
