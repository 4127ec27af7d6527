package dev.lapse.jobguard;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import redis.clients.jedis.CommandObject;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.executors.CommandExecutor;
import redis.clients.jedis.executors.DefaultCommandExecutor;
import redis.clients.jedis.providers.ConnectionProvider;

/**
 * Sends a command again until a primary takes it. After an error nothing has happened, but after a lost connection the
 * command may have run, so it must be safe to run twice. Jedis's own retries give up on the errors.
 */
final class Retries implements CommandExecutor {
    private static final List<String> NO_PRIMARY_HERE = List.of("READONLY", "MASTERDOWN", "LOADING");
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(20);
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final DefaultCommandExecutor once;

    Retries(ConnectionProvider connections) {
        once = new DefaultCommandExecutor(connections);
    }

    @Override
    public <T> T executeCommand(CommandObject<T> command) {
        long startNanos = System.nanoTime();
        while (true) {
            try {
                return once.executeCommand(command);
            } catch (JedisException failure) {
                if (!comesOfAFailover(failure) || System.nanoTime() - startNanos > PATIENCE_NANOS) {
                    throw failure;
                }
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        }
    }

    private static boolean comesOfAFailover(JedisException failure) {
        // The second is the old primary's pool, which Jedis has closed on hearing of the new one.
        return failure instanceof JedisConnectionException
                || failure.getCause() instanceof IllegalStateException
                || NO_PRIMARY_HERE.stream().anyMatch(String.valueOf(failure.getMessage())::startsWith);
    }

    @Override
    public void close() {
        once.close();
    }
}
