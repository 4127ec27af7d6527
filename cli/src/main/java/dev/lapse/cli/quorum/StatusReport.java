package dev.lapse.cli.quorum;

import static java.util.Objects.requireNonNull;

import dev.lapse.cli.text.Console;
import dev.lapse.cli.text.Table;
import dev.lapse.cli.text.Text;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The text of {@code lapse quorum status}. */
record StatusReport(Survey survey, PrintWriter out) {
    void print() {
        Console console = new Console(out);
        Reading view = survey.view();
        if (view.members().isEmpty()) {
            console.say(view.whyAlone() + ".");
            return;
        }
        console.say(Text.format(
                "The quorum %s %s.",
                view.info().text("quorum_name"),
                survey.serves()
                        ? "serves, with " + view.primary().orElseThrow().name() + " as its primary"
                        : "does not serve"));
        out.println();
        printMembers(view);
        out.println();
        if (view.isPrimary()) {
            console.say(Text.format(
                    "Commits take %.1f ms, and %.1f ms at the 99th percentile. The term is %d.",
                    view.info().number("quorum_commit_p50_us") / 1000.0,
                    view.info().number("quorum_commit_p99_us") / 1000.0,
                    view.info().number("quorum_term")));
        }
        survey.answers().forEach((member, answer) -> {
            String trouble = answer.reading() == null
                    ? answer.failure()
                    : answer.reading().trouble();
            if (!trouble.isEmpty()) {
                console.say(member.name() + ": " + trouble + ".");
            }
        });
        if (!survey.serves()) {
            console.say(Text.format(
                    "It needs %d members that run and reach each other. If they are gone for good, see 'lapse quorum recover --help'.",
                    view.voters().size() / 2 + 1));
        }
        warnings(view).forEach(warning -> console.say(Warnings.LEAD, warning));
    }

    /** Without a primary nobody knows of a lag. How far each log goes then tells which member to recover. */
    private void printMembers(Reading view) {
        Table table = new Table();
        table.row("Member", List.of("Role", "State", "Votes", "Committed", "Lag"));
        for (Reading.Listed member : view.members()) {
            Reading own = requireNonNull(survey.answers().get(member.entry())).reading();
            table.row(
                    member.entry().toString(),
                    List.of(
                            !survey.serves()
                                    ? "-"
                                    : view.primary().equals(Optional.of(member.entry())) ? "primary" : "follower",
                            state(member, own),
                            member.votes() ? "yes" : "not yet",
                            own == null ? "-" : Text.count(own.info().number("quorum_commit_index") + 1),
                            survey.serves() ? Text.count(member.lagEntries()) : "-"));
        }
        table.print(out);
    }

    /** One that cannot be reached from here may be serving all the same. */
    private String state(Reading.Listed member, @Nullable Reading own) {
        if (own != null) {
            return own.trouble().isEmpty() ? "up" : "not ready";
        }
        return survey.serves() && member.up() ? "unreachable" : "down";
    }

    private Stream<String> warnings(Reading view) {
        Reading given = survey.given();
        return Stream.of(
                        view.member(given.name()).isPresent()
                                ? Stream.<String>empty()
                                : Stream.of(given.name() + " is not a member."),
                        survey.serves() ? Warnings.ofSilence(view).stream() : Stream.<String>empty(),
                        Warnings.ofSize(view).stream(),
                        Warnings.ofSettings(survey.profiles()).stream(),
                        Warnings.ofUsers(survey.profiles()).stream(),
                        Warnings.ofClocks(survey.readings()).stream())
                .flatMap(Function.identity());
    }
}
