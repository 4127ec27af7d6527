package dev.lapse.cli.migrate;

import dev.lapse.cli.text.Console;
import dev.lapse.cli.text.Text;
import java.util.ArrayList;
import java.util.List;

/** What the checks found: reasons to stop, the steps to come, and what the operator should know. */
final class Plan {
    final List<String> problems = new ArrayList<>();
    final List<String> steps = new ArrayList<>();
    final List<String> notes = new ArrayList<>();

    void problem(String template, Object... values) {
        problems.add(Text.format(template, values));
    }

    void step(String template, Object... values) {
        steps.add(Text.format(template, values));
    }

    void note(String template, Object... values) {
        notes.add(Text.format(template, values));
    }

    void print(Console console) {
        problems.forEach(problem -> console.say("Problem: ", problem));
        if (problems.isEmpty()) {
            console.say("Every check passed. The steps:");
            for (int i = 0; i < steps.size(); i++) {
                console.say("  " + (i + 1) + ". ", steps.get(i));
            }
        }
        notes.forEach(note -> console.say("Note: ", note));
    }
}
