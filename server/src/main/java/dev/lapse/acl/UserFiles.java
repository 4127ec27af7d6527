package dev.lapse.acl;

import dev.lapse.bytes.Buffer;
import dev.lapse.bytes.Bytes;
import dev.lapse.config.AccessSettings;
import dev.lapse.config.Config;
import dev.lapse.config.ConfigException;
import dev.lapse.config.ConfigFiles;
import dev.lapse.config.ConfigText;
import dev.lapse.config.Directive;
import dev.lapse.engine.table.CommandTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the users that an ACL file or a configuration declares, all of them or none, and writes the ACL file. */
record UserFiles(Config config, CommandTable commands) {
    private static final String DUPLICATE = "Duplicate user found. A user can only be defined once in config files";

    boolean hasAclFile() {
        return !config.get(AccessSettings.ACLFILE).isEmpty();
    }

    Map<Bytes, Rights> read() {
        List<Directive> declarations = config.declarations(Directive.USER);
        if (hasAclFile() && !declarations.isEmpty()) {
            throw declarations.get(0).refuse("users come from aclfile or from user directives, not from both");
        }
        try {
            return usersIn(hasAclFile() ? linesOf(ConfigText.read(aclFile())) : declarations);
        } catch (IOException e) {
            throw new ConfigException(
                    "Error loading ACLs, opening file '" + aclFile() + "': " + ConfigFiles.reason(e), e);
        }
    }

    /** Reads what {@link #text} gave. */
    Map<Bytes, Rights> parse(Bytes text) {
        return usersIn(linesOf(ConfigText.of("the quorum's users", text.toArray())));
    }

    private Map<Bytes, Rights> usersIn(List<Directive> lines) {
        Map<Bytes, Rights> users = new HashMap<>();
        for (Directive line : lines) {
            List<Bytes> words = line.arguments();
            try {
                Users.checkName(words.get(0));
                if (users.put(words.get(0), new Rights(config, commands).with(words.subList(1, words.size())))
                        != null) {
                    throw new ConfigException(DUPLICATE);
                }
            } catch (ConfigException e) {
                throw line.refuse(e.getMessage());
            }
        }
        return users;
    }

    /** Unlike a configuration file, an ACL file has no quoting. */
    private static List<Directive> linesOf(ConfigText text) {
        List<Directive> lines = new ArrayList<>();
        for (int line = 1; line <= text.lines().size(); line++) {
            Bytes content = text.content(line);
            if (content != null) {
                List<Bytes> words = Arrays.stream(Rules.text(content).split("[ \t]+", -1))
                        .map(Rules::bytes)
                        .toList();
                Directive user = new Directive(text.source(), line, Directive.USER, words.subList(1, words.size()));
                if (!words.get(0).is("USER") || words.size() < 2) {
                    throw user.refuse("the line should start with user keyword followed by the username");
                }
                lines.add(user);
            }
        }
        return lines;
    }

    static Bytes text(Collection<User> users) {
        Buffer text = new Buffer();
        users.forEach(user -> text.put(user.describe()).put('\n'));
        return text.view();
    }

    void write(Collection<User> users) {
        try {
            ConfigFiles.replace(aclFile(), text(users).toArray());
        } catch (IOException e) {
            throw new ConfigException(
                    "There was an error trying to save the ACLs to '" + aclFile() + "': " + ConfigFiles.reason(e), e);
        }
    }

    private Path aclFile() {
        return config.resolve(config.get(AccessSettings.ACLFILE));
    }
}
