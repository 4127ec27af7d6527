package dev.lapse.cli.lab;

import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import java.io.PrintWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** Owns the columns, and runs each experiment on all of them at once. */
final class Lab implements AutoCloseable {
    private static final long SWEEP_PATIENCE_MILLIS = 3000;
    private static final int ATTEMPTS = 3;

    private final Pace pace;
    private final PrintWriter progress;
    private final Deque<Runnable> stops = new ArrayDeque<>();
    private final List<Column> columns = new ArrayList<>();
    private final List<String> leftBehind = new CopyOnWriteArrayList<>();

    Lab(Pace pace, PrintWriter progress) {
        this.pace = pace;
        this.progress = progress;
    }

    void addThrowawayPair(String about, Supplier<Server> launcher) {
        Server primary = launcher.get();
        stops.push(primary.stop());
        Server replica = launcher.get();
        stops.push(replica.stop());
        add(Pair.join(about, primary.address(), replica.address()));
    }

    void addQuorum() {
        QuorumColumn column = QuorumColumn.start();
        stops.push(column.quorum()::close);
        columns.add(column);
    }

    /** No command tells whether the sweeper is on. The lab leaves it on, so it must first see that it found it so. */
    void addRunningPair(Pair pair) {
        Outcome outcome = runOn(pair, trial -> {
            trial.keys(trial.primary, "probe", 1).each(trial.primary, "SET", "", "PX", 1);
            if (!pace.within(SWEEP_PATIENCE_MILLIS, () -> trial.primary.info().storedKeys() == 0)) {
                throw new LabException("the primary did not remove an expired key; its sweeper may be off");
            }
            return "";
        });
        pace.check();
        if (!outcome.ran()) {
            throw new LabException("cannot use the running pair. " + outcome.sentence());
        }
        add(pair);
    }

    private void add(Pair pair) {
        long namesakes = columns.stream()
                .filter(other ->
                        other.label().equals(pair.label()) || other.label().startsWith(pair.label() + " ("))
                .count();
        columns.add(namesakes == 0 ? pair : pair.labelled(pair.label() + " (" + (namesakes + 1) + ")"));
    }

    Results run(List<Experiment> experiments) {
        List<Results.Section> sections = new ArrayList<>();
        for (Experiment experiment : experiments) {
            pace.check();
            progress.printf("[%d/%d] %s%n", sections.size() + 1, experiments.size(), experiment.heading());
            progress.flush();
            sections.add(new Results.Section(experiment, runEverywhere(experiment)));
        }
        pace.check();
        return new Results(
                columns.stream().map(Column::label).toList(),
                columns.stream().map(Column::about).toList(),
                sections);
    }

    /** What the lab changed on a running pair and could not put back. */
    List<String> leftBehind() {
        return leftBehind;
    }

    private List<Outcome> runEverywhere(Experiment experiment) {
        List<CompletableFuture<Outcome>> trials = columns.stream()
                .map(column -> CompletableFuture.supplyAsync(
                        () -> runUndisturbed(column, experiment),
                        task -> new Thread(task, "lab " + column.label()).start()))
                .toList();
        // Every trial must have cleaned up before the failure of one is let out.
        CompletableFuture.allOf(trials.toArray(CompletableFuture<?>[]::new)).join();
        return trials.stream().map(CompletableFuture::join).toList();
    }

    /** On a crowded machine a quorum can elect another primary in the middle of an experiment, which ends it. */
    private Outcome runUndisturbed(Column column, Experiment experiment) {
        try {
            for (int attempt = 1; ; attempt++) {
                long term = column.term();
                Outcome outcome = runOn(column, experiment.procedure());
                if (outcome.ran() || attempt == ATTEMPTS || column.term() == term) {
                    return outcome;
                }
                pace.check();
                progress.printf("      Again on %s, which had an election. %s%n", column.label(), outcome.sentence());
                progress.flush();
            }
        } catch (LabException | WireException | CancellationException e) {
            return Outcome.failed(e.getMessage() + ".");
        }
    }

    private Outcome runOn(Column column, Experiment.Procedure procedure) {
        Undo undo = new Undo();
        try (Wire primary = Wire.open(column.primary());
                Wire replica = Wire.open(column.replica())) {
            return new Trial(primary, replica, column.replication(primary, replica, pace, undo), pace, undo)
                    .run(procedure);
        } catch (LabException.NotPossible e) {
            return Outcome.notRun(String.valueOf(e.getMessage()));
        } catch (WireException e) {
            return e.isRefusal()
                    ? Outcome.notRun(String.valueOf(e.getMessage()))
                    : Outcome.failed(e.getMessage() + ".");
        } catch (LabException | CancellationException e) {
            return Outcome.failed(e.getMessage() + ".");
        } finally {
            List<String> failures = undo.run();
            if (column.borrowed()) {
                leftBehind.addAll(failures);
                awaitReplica(column);
            }
        }
    }

    /** The replica has dropped the lab's keys only once it has caught up. This wait is not for Ctrl-C to cut short. */
    private void awaitReplica(Column column) {
        try (Wire primary = Wire.open(column.primary());
                Wire replica = Wire.open(column.replica())) {
            Pair.settle(primary, replica, new Pace());
        } catch (WireException | LabException e) {
            leftBehind.add("could not confirm that the replica is in step again (" + e.getMessage() + ")");
        }
    }

    @Override
    public void close() {
        // Replicas go first, or they would report the loss of their primaries.
        stops.forEach(Runnable::run);
    }
}
