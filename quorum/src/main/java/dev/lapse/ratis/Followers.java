package dev.lapse.ratis;

import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.ratis.protocol.RaftPeerId;
import org.jspecify.annotations.Nullable;

/** A leader's followers, those that are being added included. Empty on any other member. */
final class Followers {
    /** Held for reading while entries are taken from the log to be sent. Ratis does not recover if they vanish meanwhile. */
    final ReadWriteLock purging = new ReentrantReadWriteLock();

    private final Map<RaftPeerId, Appender> appenders = new ConcurrentHashMap<>();

    void add(Appender appender) {
        appenders.put(appender.getFollowerId(), appender);
    }

    void remove(Appender appender) {
        appenders.remove(appender.getFollowerId(), appender);
    }

    @Nullable
    Appender get(RaftPeerId id) {
        return appenders.get(id);
    }

    Collection<Appender> all() {
        return appenders.values();
    }

    boolean answers(RaftPeerId id) {
        Appender appender = get(id);
        return appender != null && appender.isAnswering();
    }
}
