package dev.lapse.ratis;

import dev.lapse.consensus.ConsensusException;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The futures that the engine holds. Each wakes it, fails only with a {@link ConsensusException}, and ends with the member. */
final class Outcomes {
    private final Seat seat;
    private final Set<CompletableFuture<?>> pending = ConcurrentHashMap.newKeySet();

    Outcomes(Seat seat) {
        this.seat = seat;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Both ends are dealt with.
    static <T> void when(CompletableFuture<T> future, Consumer<? super T> success, Consumer<Throwable> failure) {
        future.whenComplete((value, thrown) -> {
            if (thrown == null) {
                success.accept(value);
            } else {
                failure.accept(Failures.unwrap(thrown));
            }
        });
    }

    /** Starts the work on that executor. {@code what} begins the message of a failure. */
    <T> CompletableFuture<T> of(String what, Executor executor, Callable<CompletableFuture<T>> work) {
        CompletableFuture<T> outcome = new CompletableFuture<>();
        Consumer<Throwable> fail =
                failure -> end(outcome, outcome.completeExceptionally(Failures.explained(what, failure)));
        pending.add(outcome);
        executor.execute(() -> {
            try {
                when(work.call(), value -> end(outcome, outcome.complete(value)), fail);
            } catch (Exception failure) {
                fail.accept(failure);
            }
        });
        return outcome;
    }

    void failAll(String why) {
        pending.forEach(outcome -> end(outcome, outcome.completeExceptionally(new ConsensusException(why))));
    }

    @SuppressWarnings("CollectionUndefinedEquality") // Identity is meant.
    private void end(CompletableFuture<?> outcome, boolean isNews) {
        pending.remove(outcome);
        if (isNews) {
            seat.wake();
        }
    }
}
