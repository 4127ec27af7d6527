package dev.lapse.quorum;

import static java.util.Objects.requireNonNull;

import dev.lapse.acl.Users;
import dev.lapse.bytes.Bytes;
import dev.lapse.config.QuorumSettings;
import dev.lapse.engine.Engine;
import dev.lapse.resp.ErrorReply;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives all members the same users. Each goes by its own settings until a command changes a user on the primary. From then on
 * the log has them all, and each member keeps a copy, so that a password which was withdrawn does not work while it loads.
 */
final class SharedUsers implements Users.Sharing {
    private static final Logger LOG = LoggerFactory.getLogger(SharedUsers.class);
    private static final String AUX = "lapse-quorum-users";

    /** The users that the entry with this sequence number gave, where 0 stands for the settings. */
    private record Version(long sequence, Bytes users) {
        static Version parse(String text) {
            int space = Math.max(0, text.indexOf(' '));
            return new Version(
                    Long.parseLong(text.substring(0, space)),
                    Bytes.wrap(Base64.getDecoder().decode(text.substring(space + 1))));
        }

        String format() {
            return sequence + " " + Base64.getEncoder().encodeToString(users.toArray());
        }
    }

    private final Users users;
    private final Engine engine;
    private final MemberFile file;
    private Version committed = new Version(0, Bytes.EMPTY);
    private Version latest = committed;
    private boolean changeable;
    private boolean changed;

    SharedUsers(Users users, Engine engine, MemberFile file) {
        this.users = users;
        this.engine = engine;
        this.file = file;
    }

    void start() {
        Bytes configured = users.export();
        commit(new Version(0, configured));
        file.get(MemberFile.Field.USERS, Version::parse).ifPresent(this::adopt);
        if (!committed.users().equals(configured)) {
            LOG.warn(
                    "Not using the users and password in the settings: they were changed by command, and the quorum's log"
                            + " has them. Change them on the primary.");
        }
        users.shareWith(this);
    }

    boolean requirePassword() {
        return users.requiresPassword();
    }

    @Override
    public void check(boolean requiresPassword) {
        if (!changeable) {
            throw ErrorReply.readOnly();
        }
        if (requiresPassword
                && engine.config().get(QuorumSettings.QUORUM_KEY_FILE).isEmpty()) {
            throw new ErrorReply("ERR A password would not protect the peer port. " + Founding.HOW_TO_MAKE_A_KEY);
        }
    }

    @Override
    public void changed() {
        changed = true;
        engine.keyspace().journal().advance();
        requireNonNull(engine.runner().currentClient()).outbox().noteDependence();
    }

    void allowChanges(boolean allowed) {
        changeable = allowed;
    }

    boolean haveChanged() {
        return changed;
    }

    /** The users, for an entry that has this sequence number or a later one. */
    Bytes takeChange(long sequence) {
        changed = false;
        latest = new Version(sequence, users.export());
        return latest.users();
    }

    /** For a primary that has stepped down. Its changes come back if they are committed after all. */
    void undoChanges() {
        if (!latest.equals(committed)) {
            latest = committed;
            users.restore(committed.users());
        }
    }

    void committed(long sequence, Bytes exported) {
        adopt(new Version(sequence, exported));
    }

    void toAux(BiConsumer<String, String> aux) {
        if (latest.sequence() > 0) {
            aux.accept(AUX, latest.format());
        }
    }

    void fromAux(Map<String, String> aux) {
        Optional.ofNullable(aux.get(AUX)).map(Version::parse).ifPresent(this::adopt);
    }

    private void adopt(Version version) {
        if (version.sequence() <= committed.sequence()) {
            return;
        }
        // A primary may have made further changes since.
        if (!changed && version.sequence() > latest.sequence()) {
            users.restore(version.users());
        }
        commit(version);
        file.set(MemberFile.Field.USERS, version.format());
    }

    private void commit(Version version) {
        committed = version;
        latest = version.sequence() >= latest.sequence() ? version : latest;
    }
}
