package dev.lapse.cli.quorum;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Runs a question on a thread of its own, so that a silent server holds nothing else up, not even the exit. */
public final class Background {
    private Background() {}

    public static <T> CompletableFuture<T> ask(Supplier<T> question) {
        return CompletableFuture.supplyAsync(question, task -> {
            Thread thread = new Thread(task);
            thread.setDaemon(true);
            thread.start();
        });
    }
}
