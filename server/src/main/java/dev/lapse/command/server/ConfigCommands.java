package dev.lapse.command.server;

import dev.lapse.acl.Users;
import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Glob;
import dev.lapse.config.ConfigException;
import dev.lapse.config.ConfigRewriter;
import dev.lapse.config.ServerSettings;
import dev.lapse.config.Setting;
import dev.lapse.config.Settings;
import dev.lapse.config.Trait;
import dev.lapse.engine.Engine;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.Obstacle;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** {@code CONFIG}: reads, changes and saves the settings. */
public final class ConfigCommands {
    private ConfigCommands() {}

    public static void declare(CommandTable table, Users users) {
        Family config = table.family(Group.SERVER).container("config", "Reads and changes the settings.");
        config.administers("get pattern [pattern ...]", "Shows the settings whose names match.", ConfigCommands::get)
                .anyTime();
        config.administers(
                        "set name value [name value ...]",
                        "Changes all of these settings, or none.",
                        ConfigCommands::set)
                .anyTime();
        config.administers("rewrite", "Saves the settings in the server's file.", call -> rewrite(call, users))
                .anyTime();
        config.administers("resetstat", "Zeroes the counters in INFO.", ConfigCommands::resetStats)
                .anyTime();
    }

    private static void get(Call call) {
        Map<String, Setting<?>> found = new LinkedHashMap<>();
        for (Bytes argument : call.args(2)) {
            Bytes pattern = Bytes.of(argument.toString().toLowerCase(Locale.ROOT));
            for (Setting<?> setting : Settings.all()) {
                for (String name : setting.names()) {
                    if (Glob.matches(pattern, Bytes.of(name))) {
                        found.put(name, setting);
                    }
                }
            }
        }
        Reply reply = call.reply().map(found.size());
        found.forEach(
                (name, setting) -> reply.bulk(name).bulk(call.engine().config().text(setting)));
    }

    private static void set(Call call) {
        hideSecrets(call);
        if (call.count() % 2 != 0) {
            throw ErrorReply.syntax();
        }
        try {
            Map<Setting<?>, Bytes> changes = new LinkedHashMap<>();
            for (int at = 2; at < call.count(); at += 2) {
                if (changes.put(changeable(call, at), call.arg(at + 1)) != null) {
                    throw ConfigException.setFailed(call.arg(at).toString(), "duplicate parameter");
                }
            }
            call.engine().config().setAll(changes);
        } catch (ConfigException e) {
            throw new ErrorReply("ERR " + e.getMessage());
        }
        call.reply().ok();
    }

    /** After a name that is misspelt or out of step, any word may be a password. */
    private static void hideSecrets(Call call) {
        for (int at = 2; at < call.count(); at += 2) {
            Setting<?> setting = Settings.find(call.arg(at).toString());
            if (setting == null) {
                call.keepSecretFrom(at == 2 ? at + 1 : at);
                return;
            }
            if (setting.has(Trait.SENSITIVE)) {
                call.keepSecret(at + 1);
            }
        }
    }

    private static Setting<?> changeable(Call call, int at) {
        String name = call.arg(at).toString();
        Setting<?> setting = Settings.find(name);
        if (setting == null) {
            // It may be the rest of a password that has a space in it.
            String shown = at > 2 && call.isSecret(at - 1) ? "(redacted)" : name;
            throw new ErrorReply("ERR Unknown option or number of arguments for CONFIG SET - '" + shown + "'");
        }
        if (setting.has(Trait.FIXED)) {
            throw ConfigException.setFailed(name, "can't set immutable config");
        }
        Engine engine = call.engine();
        if (setting.has(Trait.PROTECTED)
                && !call.client().isPermitted(engine.config().get(ServerSettings.ENABLE_PROTECTED_CONFIGS))) {
            throw ConfigException.setFailed(name, "can't set protected config");
        }
        String loading = engine.obstacles().errorOf(Obstacle.LOADING);
        if (loading != null && setting.has(Trait.NOT_WHILE_LOADING)) {
            throw new ErrorReply(loading);
        }
        return setting;
    }

    private static void rewrite(Call call, Users users) {
        try {
            ConfigRewriter.rewrite(call.engine().config(), users.declarations());
        } catch (ConfigException e) {
            throw new ErrorReply("ERR " + e.getMessage());
        }
        call.reply().ok();
    }

    private static void resetStats(Call call) {
        call.engine().stats().reset();
        call.reply().ok();
    }
}
