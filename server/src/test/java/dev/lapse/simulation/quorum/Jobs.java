package dev.lapse.simulation.quorum;

import dev.lapse.simulation.Dice;
import dev.lapse.simulation.quorum.Operation.Outcome;
import java.util.List;
import java.util.stream.Stream;

/** A queue, with workers that block on it. */
final class Jobs extends Subject<List<String>> {
    private final Dice dice;
    private int lastJob;

    Jobs(Dice dice) {
        super(0);
        this.dice = dice;
    }

    @Override
    List<String> initialState() {
        return List.of();
    }

    @Override
    Operation<List<String>> drawWrite() {
        return switch (dice.nextInt(5)) {
            case 0, 1 -> push("job-" + ++lastJob);
            case 2 ->
                command(
                        "LPOP jobs",
                        (jobs, sent) -> new Outcome<>(withoutFirst(jobs), jobs.isEmpty() ? null : jobs.get(0)));
            default -> awaitJob(dice.nextInt(1, 10) * 100);
        };
    }

    @Override
    Operation<List<String>> drawRead() {
        return dice.oneIn(3) ? read("LLEN jobs", jobs -> (long) jobs.size()) : readAll();
    }

    @Override
    Operation<List<String>> readAll() {
        return read("LRANGE jobs 0 -1", jobs -> jobs);
    }

    private Operation<List<String>> push(String job) {
        return command(
                "RPUSH jobs " + job,
                (jobs, sent) -> new Outcome<>(
                        Stream.concat(jobs.stream(), Stream.of(job)).toList(), jobs.size() + 1L));
    }

    private Operation<List<String>> awaitJob(int millis) {
        Operation<List<String>> pop = command(
                "BLPOP jobs " + millis / 1000.0,
                (jobs, sent) ->
                        new Outcome<>(withoutFirst(jobs), jobs.isEmpty() ? null : List.of("jobs", jobs.get(0))));
        pop.blocksMillis = millis;
        return pop;
    }

    private static List<String> withoutFirst(List<String> jobs) {
        return jobs.isEmpty() ? jobs : List.copyOf(jobs.subList(1, jobs.size()));
    }
}
