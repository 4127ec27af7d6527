package dev.lapse.command.server;

import static java.util.Objects.requireNonNull;

import dev.lapse.acl.User;
import dev.lapse.acl.Users;
import dev.lapse.bytes.Bytes;
import dev.lapse.command.Options;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Category;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Request;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.stream.Stream;

/** {@code ACL}: manages users and shows what they were refused. */
public record AclCommands(Users users) {
    private static final int DEFAULT_LOG_ENTRIES = 10;
    private static final int DEFAULT_PASSWORD_BITS = 256;
    private static final int MAX_PASSWORD_BITS = 4096;
    private static final int MAX_ECHOED_BYTES = 128;

    public static void declare(CommandTable table, Users users) {
        new AclCommands(users).declare(table.family(Group.SERVER).container("acl", "Manages users and their rights."));
        requireNonNull(table.named("acl")).subcommands().forEach(Command::anyTime);
    }

    private void declare(Family acl) {
        acl.administers("setuser username [rule ...]", "Creates a user or changes its rights.", this::setUser);
        acl.administers("getuser username", "Describes a user.", this::getUser);
        acl.administers(
                "deluser username [username ...]", "Deletes users and closes their connections.", this::deleteUsers);
        acl.administers("list", "Gives each user as a line of rules.", this::list);
        acl.administers("users", "Lists the users' names.", this::names);
        acl.administers("load", "Replaces all users with those in the ACL file.", this::load);
        acl.administers("save", "Writes all users to the ACL file.", this::save);
        acl.administers("log [count | RESET]", "Shows or clears the recent refusals.", this::log);
        acl.administers("dryrun username command [arg ...]", "Says whether a user may run a command.", this::dryRun);
        acl.add("whoami", "Names this connection's user.", AclCommands::whoAmI).with(Flag.NOSCRIPT);
        acl.add("cat [category]", "Lists the categories, or the commands in one.", AclCommands::categories)
                .with(Flag.NOSCRIPT);
        acl.add("genpass [bits]", "Makes up a strong password.", AclCommands::generatePassword)
                .with(Flag.NOSCRIPT);
    }

    private void setUser(Call call) {
        call.keepSecretFrom(2);
        users.set(call.arg(2), call.args(3));
        call.reply().ok();
    }

    private void getUser(Call call) {
        call.keepSecretFrom(2);
        User user = users.find(call.arg(2));
        if (user == null) {
            call.reply().nil();
        } else {
            user.report(call.reply());
        }
    }

    private void deleteUsers(Call call) {
        call.keepSecretFrom(2);
        call.reply().integer(users.delete(call.args(2)));
    }

    private void list(Call call) {
        call.reply().bulks(users.all().values().stream().map(User::describe).toList());
    }

    private void names(Call call) {
        call.reply().bulks(users.all().keySet());
    }

    private void load(Call call) {
        users.load();
        call.reply().ok();
    }

    private void save(Call call) {
        users.save();
        call.reply().ok();
    }

    private void log(Call call) {
        if (!hasArgument(call)) {
            users.refusals().report(call.reply(), DEFAULT_LOG_ENTRIES);
        } else if (call.arg(2).is("RESET")) {
            users.refusals().clear();
            call.reply().ok();
        } else {
            users.refusals().report(call.reply(), Math.max(0, call.integer(2)));
        }
    }

    private void dryRun(Call call) {
        // The command on trial may be one that carries a password.
        call.keepSecretFrom(4);
        User user = users.find(call.arg(2));
        if (user == null) {
            throw new ErrorReply("ERR User '" + call.arg(2).limit(MAX_ECHOED_BYTES) + "' not found");
        }
        Request request = Request.of(call.args(3));
        Command command = call.engine().commands().find(request);
        if (command == null) {
            throw new ErrorReply("ERR Command '" + call.arg(3).limit(MAX_ECHOED_BYTES) + "' not found");
        }
        if (!command.accepts(request.count())) {
            throw ErrorReply.wrongArity(command.fullName());
        }
        String objection = user.objection(call.db().index(), command, request);
        if (objection == null) {
            call.reply().ok();
        } else {
            call.reply().bulk(objection);
        }
    }

    private static void whoAmI(Call call) {
        call.reply().bulk(call.client().principal().name());
    }

    private static void categories(Call call) {
        Stream<String> names = Stream.of(Category.values()).map(Category::spelling);
        if (hasArgument(call)) {
            Category category = Category.named(call.arg(2).toString());
            if (category == null) {
                throw new ErrorReply("ERR Unknown category '" + call.arg(2).limit(MAX_ECHOED_BYTES) + "'");
            }
            names = call.engine()
                    .commands()
                    .withSubcommands()
                    .filter(command -> command.categories().contains(category))
                    .map(Command::fullName);
        }
        call.reply().bulks(names.map(Bytes::of).toList());
    }

    private static void generatePassword(Call call) {
        long bits = hasArgument(call) ? call.integer(2) : DEFAULT_PASSWORD_BITS;
        if (bits <= 0 || bits > MAX_PASSWORD_BITS) {
            throw new ErrorReply(
                    "ERR ACL GENPASS argument must be the number of bits for the output password, a positive number up to "
                            + MAX_PASSWORD_BITS);
        }
        int digits = (int) (bits + 3) / 4;
        byte[] random = new byte[(digits + 1) / 2];
        // The engine's generator is fast and can be predicted from what it has given out.
        new SecureRandom().nextBytes(random);
        call.reply().bulk(HexFormat.of().formatHex(random).substring(0, digits));
    }

    /** For the subcommands that take one argument or none. */
    private static boolean hasArgument(Call call) {
        Options.requireAtMost(call, 3);
        return call.count() == 3;
    }
}
