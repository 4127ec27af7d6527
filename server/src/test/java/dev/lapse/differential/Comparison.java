package dev.lapse.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Sends the same random commands to Lapse and to Redis, and fails at the first reply that differs. */
final class Comparison {
    private static final List<String> THROUGH_A_SCRIPT = List.of("EVAL", "return redis.pcall(unpack(ARGV))", "0");

    private final Caller lapse;
    private final Caller redis;
    private final Dialect dialect;
    private final long seed;
    private final SplittableRandom random;
    private final Grammar grammar;
    /** One for each reply that is still to come: the commands are pipelined. */
    private final Queue<BiConsumer<Answer, Answer>> checks = new ArrayDeque<>();

    Comparison(Caller lapse, Caller redis, long seed) throws IOException {
        this.lapse = lapse;
        this.redis = redis;
        this.seed = seed;
        dialect = Dialect.of(redis);
        random = new SplittableRandom(seed);
        grammar = new Grammar(random);
    }

    void run(int steps) throws IOException {
        for (int step = 0; step < steps; step++) {
            switch (random.nextInt(20)) {
                case 0 ->
                    transaction(Stream.generate(this::nextCommand)
                            .filter(command -> !isLeftToChance(command))
                            .limit(3)
                            .toList());
                case 1 -> script(nextCommand());
                case 2 -> exchangeDumps(word("<key>"));
                default -> single(nextCommand());
            }
        }
        checkReplies();
    }

    private List<String> nextCommand() {
        List<String> further = dialect.furtherRules();
        int choice = further.isEmpty() ? 0 : random.nextInt(20);
        List<String> command = grammar.expand(choice < further.size() ? further.get(choice) : "<command>");
        if (command.size() > 1 && random.nextInt(5) == 0) {
            spoil(command);
        }
        boolean unfit = Unspecified.covers(command) || dialect.rulesOut(command);
        return unfit ? nextCommand() : command;
    }

    private void spoil(List<String> command) {
        int place = random.nextInt(1, command.size());
        switch (random.nextInt(5)) {
            case 0 -> command.remove(place);
            case 1 -> command.add(word("<junk>"));
            case 2 -> command.set(1, word("<key>"));
            default -> command.set(place, word("<junk>"));
        }
    }

    private void single(List<String> command) {
        if (mayBlock(command)) {
            // Nothing blocks in a transaction.
            transaction(List.of(command));
        } else {
            send(command, sameAs(command));
            dropIfLeftToChance(command);
        }
    }

    private void transaction(List<List<String>> commands) {
        send(List.of("MULTI"), sameAs(List.of("MULTI")));
        commands.forEach(command -> send(command, sameAs(List.of("queueing", command.toString()))));
        send(List.of("EXEC"), (ours, theirs) -> {
            expectSame(List.of("EXEC"), ours.withItems(List.of()), theirs.withItems(List.of()));
            assertThat(ours.items()).hasSameSizeAs(theirs.items());
            for (int i = 0; i < theirs.items().size(); i++) {
                expectSame(commands.get(i), ours.items().get(i), theirs.items().get(i));
            }
        });
    }

    private void script(List<String> command) {
        if (mayBlock(command) && !dialect.scriptsMayBlock()) {
            return;
        }
        send(Stream.concat(THROUGH_A_SCRIPT.stream(), command.stream()).toList(), sameAs(command));
        dropIfLeftToChance(command);
    }

    /** Each server gets the other's payload, and later commands show whether it meant the same. */
    private void exchangeDumps(String key) throws IOException {
        send(List.of("DUMP", key), (ours, theirs) -> {
            expectSame(List.of("DUMP", key), ours.withText(""), theirs.withText(""));
            if (!dialect.restores(ours.text())) {
                return;
            }
            lapse.send(List.of("RESTORE", key, "0", theirs.text(), "REPLACE"));
            redis.send(List.of("RESTORE", key, "0", ours.text(), "REPLACE"));
            checks.add(sameAs(List.of("RESTORE", key)));
        });
        checkReplies();
    }

    private static boolean mayBlock(List<String> command) {
        return command.get(0).matches("B[LRZ].*");
    }

    private static boolean isLeftToChance(List<String> command) {
        return command.get(0).equals("SPOP") && command.size() > 1;
    }

    private void dropIfLeftToChance(List<String> command) {
        if (isLeftToChance(command)) {
            send(List.of("DEL", command.get(1)), sameAs(List.of("DEL", command.get(1))));
        }
    }

    private void send(List<String> words, BiConsumer<Answer, Answer> check) {
        lapse.send(words);
        redis.send(words);
        checks.add(check);
    }

    private void checkReplies() throws IOException {
        while (!checks.isEmpty()) {
            checks.remove().accept(lapse.receive(), redis.receive());
        }
    }

    private BiConsumer<Answer, Answer> sameAs(List<String> command) {
        return (ours, theirs) -> expectSame(command, ours, theirs);
    }

    private void expectSame(List<String> command, Answer ours, Answer theirs) {
        if (!ours.equals(theirs) && !dialect.explains(command, ours, theirs)) {

            assertThat(Unspecified.remove(command, dialect.comparable(command, ours)))
                    .as("seed %d: %s", seed, command)
                    .isEqualTo(Unspecified.remove(command, dialect.comparable(command, theirs)));
        }
    }

    private String word(String rule) {
        return grammar.expand(rule).get(0);
    }
}
