package dev.lapse.host;

/** For the few classes that own threads. */
public final class Threads {
    private Threads() {}

    /** Waits for threads that have been told to end. An interrupt is kept for later, so that none is left behind. */
    public static void join(Iterable<Thread> threads) {
        boolean interrupted = false;
        for (Thread thread : threads) {
            while (thread.isAlive()) {
                try {
                    thread.join();
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
