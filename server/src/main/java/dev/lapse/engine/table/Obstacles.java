package dev.lapse.engine.table;

import dev.lapse.resp.ErrorReply;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@link Obstacle}s that stand, each with its error. */
public final class Obstacles {
    private final Map<Obstacle, String> obstacles = new EnumMap<>(Obstacle.class);
    private Obstacle[] standing = {};

    /** Refuses the commands that the obstacle stops with this error or, given null, lifts it. */
    public void set(Obstacle obstacle, @Nullable String error) {
        if (error == null) {
            obstacles.remove(obstacle);
        } else {
            obstacles.put(obstacle, error);
        }
        standing = obstacles.keySet().toArray(Obstacle[]::new);
    }

    /** The error that the obstacle gives, or null if it does not stand. */
    public @Nullable String errorOf(Obstacle obstacle) {
        return obstacles.get(obstacle);
    }

    public boolean isBusy() {
        return obstacles.containsKey(Obstacle.BUSY);
    }

    /** Throws the error of the first obstacle that stops a command with these flags. */
    public void check(int flags) {
        for (Obstacle obstacle : standing) {
            if (obstacle.stops(flags)) {
                throw new ErrorReply(String.valueOf(obstacles.get(obstacle)));
            }
        }
    }
}
