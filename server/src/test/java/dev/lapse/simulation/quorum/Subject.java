package dev.lapse.simulation.quorum;

import static java.util.stream.Collectors.joining;

import dev.lapse.simulation.Promise;
import dev.lapse.simulation.quorum.Operation.Meaning;
import dev.lapse.simulation.quorum.Operation.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A few keys that no request shares with others, and their model, whose immutable state is an {@code S}. A history is
 * linearizable if each subject's part of it is, so each is checked by itself.
 */
abstract class Subject<S> {
    /** In the order in which they were sent. */
    final List<Operation<S>> operations = new ArrayList<>();

    final int database;

    Subject(int database) {
        this.database = database;
    }

    abstract S initialState();

    /** A random request that may write. */
    abstract Operation<S> drawWrite();

    abstract Operation<S> drawRead();

    /** A read of its whole state. */
    abstract Operation<S> readAll();

    /** The states that this one can turn into in one step, with no request, until this true time. */
    List<S> driftFrom(S state, long untilMillis) {
        return List.of();
    }

    void check() {
        new Linearization<>(this).objection().ifPresent(objection -> {
            throw Promise.ONE_ORDER.broken(objection);
        });
    }

    final Operation<S> read(String line, Function<S, Object> reply) {
        return command(line, (state, sent) -> new Outcome<>(state, reply.apply(state)));
    }

    final Operation<S> command(String line, Meaning<S> meaning) {
        return new Operation<>(this, line, List.of(wordsOf(line)), meaning);
    }

    final Operation<S> transaction(List<String> lines, Meaning<S> meaning) {
        List<String> all = new ArrayList<>(lines);
        all.add(0, "MULTI");
        all.add("EXEC");
        return new Operation<>(
                this, String.join("; ", all), all.stream().map(Subject::wordsOf).toList(), meaning);
    }

    /** The history shows the script's name in place of its source. */
    final Operation<S> script(String name, String source, List<Object> arguments, Meaning<S> meaning) {
        List<Object> words =
                Stream.concat(Stream.of("EVAL", source), arguments.stream()).toList();
        String text = arguments.stream().map(Object::toString).collect(joining(" ", "EVAL <" + name + "> ", ""));
        return new Operation<>(this, text, List.of(words), meaning);
    }

    private static List<Object> wordsOf(String line) {
        return List.of((Object[]) line.split(" "));
    }
}
