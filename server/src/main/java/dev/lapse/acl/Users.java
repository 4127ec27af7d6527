package dev.lapse.acl;

import static java.util.Objects.requireNonNull;

import dev.lapse.bytes.Bytes;
import dev.lapse.config.AccessSettings;
import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Access;
import dev.lapse.engine.client.Client;
import dev.lapse.resp.ErrorReply;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A server's users. Like the rest of the engine, it belongs to the engine's thread. */
public final class Users implements Access {
    private static final Bytes DEFAULT = Bytes.of("default");
    private static final Bytes AUTH = Bytes.of("AUTH");

    /** Logged in place of a name that no user has, which may be a password that was typed in the wrong place. */
    private static final Bytes UNKNOWN = Bytes.of("(unknown)");

    /** Has a say in the changes that commands make, and hears of them. */
    public interface Sharing {
        /** Throws an {@link ErrorReply} to refuse a change, after which clients would need a password or not. */
        default void check(boolean requiresPassword) {}

        default void changed() {}
    }

    private final Engine engine;
    private final Refusals refusals;
    private final UserFiles files;
    private final Map<Bytes, User> byName = new TreeMap<>();
    private final User defaultUser;
    private Sharing sharing = new Sharing() {};
    private boolean changedSinceStart;

    /** {@code describeClient} gives a client's line of {@code CLIENT LIST}. */
    public Users(Engine engine, Function<Client, String> describeClient) {
        this.engine = engine;
        refusals = new Refusals(engine, describeClient);
        files = new UserFiles(engine.config(), engine.commands());
        defaultUser = new User(DEFAULT, noRights(), refusals);
        byName.put(DEFAULT, defaultUser);
    }

    /** Takes charge of the engine's access. Rules name commands, so the command table has to be complete. */
    public void start() {
        Config config = engine.config();
        config.beforeChange(AccessSettings.REQUIREPASS, password -> {
            try {
                sharing.check(!password.isEmpty());
            } catch (ErrorReply refusal) {
                throw new ConfigException(refusal.text(), refusal);
            }
        });
        config.afterChange(AccessSettings.REQUIREPASS, password -> {
            defaultUser.grant(defaultUser.rights().with(passwordRules(password)));
            changedSinceStart = true;
            sharing.changed();
        });
        replaceAll(withDefault(files.read()));
        changedSinceStart = false;
        Bytes required = config.get(AccessSettings.REQUIREPASS);
        if (!required.isEmpty()
                && (defaultUserHasNoPassword()
                        || !defaultUser.rights().passwords.accepts(required))) {
            LoggerFactory.getLogger(Users.class)
                    .warn("requirepass has no effect: the declaration of the default user overrides it");
        }
        engine.clients().useAccess(this);
    }

    public void shareWith(Sharing others) {
        sharing = others;
    }

    /** All users, as the lines of an ACL file. */
    public Bytes export() {
        return UserFiles.text(byName.values());
    }

    /** Replaces all users with those that {@link #export} gave, or throws {@link ConfigException}. */
    public void restore(Bytes exported) {
        replaceAll(withDefault(files.parse(exported)));
    }

    private static List<Bytes> passwordRules(Bytes password) {
        return password.isEmpty()
                ? List.of(Bytes.of("nopass"))
                : List.of(Bytes.of("resetpass"), Rules.bytes(">" + Rules.text(password)));
    }

    @Override
    public boolean hasUser(String name) {
        return byName.containsKey(Bytes.of(name));
    }

    @Override
    public Principal defaultPrincipal() {
        return defaultUser;
    }

    @Override
    public boolean requiresPassword() {
        return !defaultUser.rights().isOpen();
    }

    @Override
    public boolean defaultUserHasNoPassword() {
        return defaultUser.rights().passwords.acceptsAny();
    }

    @Override
    public Principal authenticate(Client client, Bytes name, Bytes password) {
        User user = verify(name, password);
        if (user == null) {
            refusals.record(client, Denial.Reason.AUTH, Refusals.Context.of(client), AUTH, loggable(name));
            throw new ErrorReply("WRONGPASS invalid username-password pair or user is disabled.");
        }
        return user;
    }

    /**
     * For a visitor that is no client, such as a browser: the user, or null if the password is wrong. An empty name is
     * the default user. A failure goes to {@code ACL LOG}, with {@code visitor} in place of the client.
     */
    public @Nullable User logIn(Bytes name, Bytes password, String visitor) {
        Bytes meant = name.isEmpty() ? DEFAULT : name;
        User user = verify(meant, password);
        if (user == null) {
            refusals.record(visitor, Denial.Reason.AUTH, Refusals.Context.TOPLEVEL, AUTH, loggable(meant));
        }
        return user;
    }

    /** Hashes the password even for an unknown name, so the time taken does not tell which names exist. */
    private @Nullable User verify(Bytes name, Bytes password) {
        User user = byName.get(name);
        Rights rights = (user == null ? defaultUser : user).rights();
        return rights.passwords.accepts(password) && rights.isEnabled() ? user : null;
    }

    private Bytes loggable(Bytes name) {
        return byName.containsKey(name) ? name : UNKNOWN;
    }

    public @Nullable User find(Bytes name) {
        return byName.get(name);
    }

    /** In order of name. */
    public Map<Bytes, User> all() {
        return Collections.unmodifiableMap(byName);
    }

    public Refusals refusals() {
        return refusals;
    }

    /** Creates or changes a user, by all of the rules or by none. */
    public void set(Bytes name, List<Bytes> rules) {
        User user = byName.get(name);
        try {
            checkName(name);
            Rights rights = (user == null ? noRights() : user.rights()).with(rules);
            sharing.check(name.equals(DEFAULT) ? !rights.isOpen() : requiresPassword());
            put(name.copy(), rights);
        } catch (ConfigException e) {
            throw new ErrorReply("ERR " + e.getMessage());
        }
        afterChange();
        sharing.changed();
    }

    static void checkName(Bytes name) {
        if (!Rules.isOneWord(Rules.text(name))) {
            throw new ConfigException(
                    name.isEmpty() ? "Usernames can't be empty" : "Usernames can't contain spaces or null characters");
        }
    }

    /** Deletes users and closes their connections. Returns how many there were. */
    public int delete(List<Bytes> names) {
        if (names.contains(DEFAULT)) {
            throw new ErrorReply("ERR The 'default' user cannot be removed");
        }
        sharing.check(requiresPassword());
        int before = byName.size();
        names.forEach(this::remove);
        afterChange();
        sharing.changed();
        return before - byName.size();
    }

    public void load() {
        requireAclFile();
        try {
            Map<Bytes, Rights> declared = withDefault(files.read());
            sharing.check(!requireNonNull(declared.get(DEFAULT)).isOpen());
            replaceAll(declared);
            sharing.changed();
        } catch (ConfigException e) {
            throw new ErrorReply("ERR " + e.getMessage()
                    + ". WARNING: ACL errors detected, no change to the previously active ACL rules was performed");
        }
    }

    public void save() {
        requireAclFile();
        try {
            files.write(byName.values());
        } catch (ConfigException e) {
            throw new ErrorReply("ERR " + e.getMessage());
        }
    }

    /** The {@code user} lines for {@code CONFIG REWRITE}, or null if the file's own are to stay. */
    public @Nullable List<List<Bytes>> declarations() {
        return changedSinceStart && !files.hasAclFile()
                ? byName.values().stream().map(User::declaration).toList()
                : null;
    }

    private void requireAclFile() {
        if (!files.hasAclFile()) {
            throw new ErrorReply(
                    "ERR This Redis instance is not configured to use an ACL file. Set aclfile, or keep the users in the configuration file with CONFIG REWRITE.");
        }
    }

    private Map<Bytes, Rights> withDefault(Map<Bytes, Rights> declared) {
        if (!declared.containsKey(DEFAULT)) {
            // Redis would leave it without a password here, whatever requirepass says.
            List<Bytes> rules = new ArrayList<>(passwordRules(engine.config().get(AccessSettings.REQUIREPASS)));
            Collections.addAll(rules, Bytes.of("on"), Bytes.of("~*"), Bytes.of("&*"), Bytes.of("+@all"));
            declared.put(DEFAULT, noRights().with(rules));
        }
        return declared;
    }

    private void replaceAll(Map<Bytes, Rights> declared) {
        List.copyOf(byName.keySet()).stream()
                .filter(name -> !declared.containsKey(name))
                .forEach(this::remove);
        declared.forEach(this::put);
        afterChange();
    }

    private void put(Bytes name, Rights rights) {
        User user = byName.get(name);
        if (user == null) {
            byName.put(name, new User(name, rights, refusals));
        } else {
            user.grant(rights);
        }
    }

    private void remove(Bytes name) {
        User user = byName.remove(name);
        if (user != null) {
            // A transaction that deletes its own user runs on, and must find no rights left.
            user.grant(noRights());
            closeIf(client -> client.principal().equals(user));
        }
    }

    private void afterChange() {
        changedSinceStart = true;
        closeIf(client -> (client.isSubscribed() || client.session().monitoring)
                && client.principal() instanceof User user
                && !user.mayKeepListening(client, engine.pubSub(), engine.commands()));
    }

    private void closeIf(Predicate<Client> withdrawn) {
        engine.clients().all().stream().filter(withdrawn).toList().forEach(Client::close);
    }

    private Rights noRights() {
        return new Rights(engine.config(), engine.commands());
    }
}
