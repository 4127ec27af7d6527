package dev.lapse.command.insight;

import dev.lapse.bytes.Bytes;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Suspension;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.report.Info;
import dev.lapse.engine.report.Info.Section;
import dev.lapse.engine.report.Version;
import dev.lapse.engine.table.Category;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import java.util.Arrays;
import java.util.List;

/** {@code INFO}, {@code TIME} and {@code LOLWUT}. */
public final class InfoCommands {
    private InfoCommands() {}

    public static void install(Engine engine) {
        Family family = engine.commands().family(Group.SERVER);
        family.add("info [section ...]", "Reports on the server.", InfoCommands::info)
                .anyTime()
                .in(Category.DANGEROUS);
        family.add("time", "Returns the time, which on a replica is its primary's.", InfoCommands::time)
                .fast()
                .anyTime();
        family.reads(
                        "lolwut [VERSION version]",
                        "Returns the version.",
                        call -> call.reply()
                                .verbatim("Lapse " + Version.LAPSE + ", as Redis ver. " + Version.REDIS + "\n"))
                .fast();
        ServerInfo.install(engine);
        KeyspaceInfo.install(engine);
    }

    private static void info(Call call) {
        List<Bytes> asked = call.count() == 1 ? List.of(Bytes.of("default")) : call.args(1);
        List<Section> sections = Arrays.stream(Section.values())
                .filter(section -> asked.stream().anyMatch(name -> selects(name, section)))
                .toList();
        List<Section> own =
                sections.stream().filter(section -> !section.tellsOfData()).toList();
        Info info = call.engine().info();
        List<Section> told = call.client().session().dataIsUnknown ? own : sections;
        String text = info.render(told);
        if (told.size() == own.size() || call.engine().commitPoint().isSafe() || !call.mayWait()) {
            call.reply().verbatim(text);
            return;
        }
        // It answers whatever becomes of the writes that it has counted, but then without the counts.
        Suspension waiting = call.suspend();
        call.engine()
                .commitPoint()
                .whenSafe(safe -> waiting.resume(reply -> reply.verbatim(safe ? text : info.render(own))));
    }

    private static boolean selects(Bytes name, Section section) {
        return name.is(section.name())
                || name.is("ALL")
                || name.is("EVERYTHING")
                || (name.is("DEFAULT") && section.isDefault());
    }

    private static void time(Call call) {
        // Within the command's own millisecond, so that a script's time stands still with its keys'.
        long micros =
                Math.max(call.now() * 1000, Math.min(call.keyspace().timeline().micros(), call.now() * 1000 + 999));
        call.reply().array(2).bulk(micros / 1_000_000).bulk(micros % 1_000_000);
    }
}
