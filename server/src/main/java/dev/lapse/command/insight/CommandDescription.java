package dev.lapse.command.insight;

import dev.lapse.engine.report.Version;
import dev.lapse.engine.table.Command;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.KeySpec;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.resp.Reply;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** Writes a row of the command table in the shapes of {@code COMMAND INFO} and {@code COMMAND DOCS}. */
final class CommandDescription {
    private CommandDescription() {}

    static void writeInfo(Reply reply, Command command) {
        List<KeySpec> specs =
                command.keySpecs().stream().map(CommandDescription::plain).toList();
        List<KeySpec.Range> ranges = specs.stream()
                .filter(KeySpec.Range.class::isInstance)
                .map(KeySpec.Range.class::cast)
                .toList();
        List<String> flags = new ArrayList<>(Arrays.stream(Flag.values())
                .filter(flag -> flag.isListed() && command.has(flag))
                .map(Flag::spelling)
                .toList());
        if (command.group() == Group.SCRIPTING && !specs.isEmpty()) {
            flags.add("no_mandatory_keys");
        }
        if (ranges.size() < specs.size()) {
            flags.add("movablekeys");
        }
        reply.array(10).bulk(command.fullName()).integer(command.arity());
        writeStatuses(reply, flags);
        if (ranges.isEmpty()) {
            reply.integer(0).integer(0).integer(0);
        } else {
            reply.integer(ranges.get(0).first())
                    .integer(ranges.get(ranges.size() - 1).last())
                    .integer(ranges.get(0).step());
        }
        writeStatuses(
                reply,
                command.categories().stream()
                        .map(category -> "@" + category.spelling())
                        .toList());
        reply.set(0).set(specs.size());
        specs.forEach(spec -> writeKeySpec(reply, spec));
        reply.array(command.subcommands().size());
        command.subcommands().forEach(subcommand -> writeInfo(reply, subcommand));
    }

    static void writeDocs(Reply reply, Collection<Command> commands) {
        reply.map(commands.size());
        for (Command command : commands) {
            boolean hasArguments = !command.syntax().isEmpty();
            boolean hasSubcommands = !command.subcommands().isEmpty();
            reply.bulk(command.fullName()).map(3 + (hasArguments ? 1 : 0) + (hasSubcommands ? 1 : 0));
            reply.bulk("summary").bulk(command.summary()).bulk("since").bulk(Version.REDIS);
            reply.bulk("group").bulk(command.group().spelling());
            if (hasArguments) {
                Argument.write(reply, Argument.parse(command.syntax()));
            }
            if (hasSubcommands) {
                writeDocs(reply.bulk("subcommands"), command.subcommands());
            }
        }
    }

    static void writeStatuses(Reply reply, List<String> words) {
        reply.set(words.size());
        words.forEach(reply::status);
    }

    private static KeySpec plain(KeySpec spec) {
        if (spec instanceof KeySpec.Channels channels) {
            return new KeySpec.Range(1, channels.last(), 1, KeyUse.NOT_A_KEY);
        }
        return spec instanceof KeySpec.Varying key
                ? new KeySpec.Range(key.index(), key.index(), 1, KeyUse.UPDATE)
                : spec;
    }

    private static void writeKeySpec(Reply reply, KeySpec spec) {
        reply.map(3).bulk("flags");
        if (spec instanceof KeySpec.Range range) {
            writeStart(reply, range.use(), range.first());
            beginStep(reply, "find_keys", "range", 3);
            reply.bulk("lastkey").integer(range.last() < 0 ? range.last() : range.last() - range.first());
            reply.bulk("keystep").integer(range.step()).bulk("limit").integer(0);
        } else if (spec instanceof KeySpec.Counted counted) {
            writeStart(reply, counted.use(), counted.countAt());
            beginStep(reply, "find_keys", "keynum", 3);
            reply.bulk("keynumidx")
                    .integer(0)
                    .bulk("firstkey")
                    .integer(1)
                    .bulk("keystep")
                    .integer(counted.step());
        } else {
            writeStatuses(reply, List.of("incomplete"));
            beginStep(reply, "begin_search", "unknown", 0);
            beginStep(reply, "find_keys", "unknown", 0);
        }
    }

    private static void writeStart(Reply reply, KeyUse use, int index) {
        writeStatuses(reply, use.flags());
        beginStep(reply, "begin_search", "index", 1).bulk("index").integer(index);
    }

    /** Starts one of the two steps of a key spec. The caller adds so many fields. */
    private static Reply beginStep(Reply reply, String step, String type, int fields) {
        reply.bulk(step).map(2).bulk("type").bulk(type);
        return reply.bulk("spec").map(fields);
    }
}
