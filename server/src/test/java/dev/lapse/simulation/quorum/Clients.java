package dev.lapse.simulation.quorum;

import dev.lapse.simulation.Dice;
import dev.lapse.simulation.Promise;
import dev.lapse.simulation.quorum.Operation.Fate;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.TestQuorum;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** All clients of a quorum and of its replica: what they ask, and the verdict on what they heard. */
final class Clients {
    static final String[] SETUP =
            Stream.concat(Locks.SETUP.stream(), Counters.SETUP.stream()).toArray(String[]::new);

    private static final int CALLERS = 6;
    private static final int MAX_PIPELINE = 4;

    private final TestQuorum quorum;
    private final TestNode replica;
    private final Dice dice;
    private final History history;
    private final Locks locks;
    private final Counters counters;
    private final News news;
    private final Feed feed = new Feed();
    private final List<Subject<?>> subjects;
    private final List<Subject<?>> weighted;
    private final List<Caller> callers = new ArrayList<>();
    private final List<Subscriber> subscribers = new ArrayList<>();
    private final List<List<?>> reportsOnReplica = new ArrayList<>();
    private final TestClient replicaReader;
    private int connections;

    Clients(TestQuorum quorum, TestNode replica, Dice dice, History history) {
        this.quorum = quorum;
        this.replica = replica;
        this.dice = dice;
        this.history = history;
        locks = new Locks(dice);
        counters = new Counters(dice);
        news = new News(dice);
        Jobs jobs = new Jobs(dice);
        subjects = List.of(counters, jobs, news, locks, feed);
        weighted = List.of(locks, locks, locks, locks, counters, counters, jobs, jobs, news, news, feed);
        replicaReader = replica.connect();
    }

    /** Has one client do something. */
    void act() {
        switch (dice.nextInt(12)) {
            case 0 -> subscribe(dice.oneIn(4) ? replica : dice.among(quorum.nodes()));
            case 1 -> replicaReader.send(News.READ_ALL);
            default -> drawCaller().ifPresent(this::pipeline);
        }
    }

    void listen() {
        callers.forEach(Caller::listen);
        callers.removeIf(Caller::isClosed);
        subscribers.forEach(Subscriber::listen);
        for (Object reply : replicaReader.arrivedReplies()) {
            if (reply instanceof List<?> reports) {
                reportsOnReplica.add(reports);
            }
        }
    }

    void excuseEarlyExpiry() {
        locks.excuse(history.millis());
    }

    boolean areWaiting() {
        return callers.stream().anyMatch(caller -> caller.pendingOperations() > 0);
    }

    Operation<?> writeOn(TestNode member) {
        Operation<?> write = counters.raise();
        connect(member).send(write);
        return write;
    }

    /** Reads what {@link #writeOn} changes. */
    void readOn(TestNode member) {
        connect(member).send(counters.readAll());
    }

    /** For the end, when no lock is left. */
    List<Operation<?>> readAllOn(TestNode member) {
        List<Operation<?>> reads = new ArrayList<>();
        subjects.forEach(subject -> reads.add(subject.readAll()));
        reads.add(locks.countExpiries());
        reads.forEach(connect(member)::send);
        return reads;
    }

    void check(TestClient onPrimary) {
        news.learnEnd((List<?>) onPrimary.run("SELECT " + news.database).call(News.READ_ALL));
        feed.learnEnd((List<?>) onPrimary.run("SELECT " + feed.database).call(Feed.READ_ALL));
        settleUnknownOutcomes();
        locks.learnExpired(feed.owners());
        subjects.forEach(Subject::check);
        for (Subscriber subscriber : subscribers) {
            if (subscriber.node() == replica) {
                subscriber.checkOnReplica();
            } else {
                subscriber.checkOnMember(quorum.voters().contains(subscriber.node()));
            }
        }
        for (List<?> seen : reportsOnReplica) {
            Promise.REPLICAS_FOLLOW.requireEqual(
                    news.reports().stream().limit(seen.size()).toList(), seen, "The reports on the replica");
        }
    }

    /**
     * A write whose connection was closed cannot take effect after one that was sent later and acknowledged. That is more
     * than linearizability asks, and it keeps the search small.
     */
    private void settleUnknownOutcomes() {
        List<Operation<Counters.State>> writes = counters.operations.stream()
                .filter(operation -> operation.fate == Fate.ANSWERED && operation.text.contains("INCR"))
                .toList();
        for (Subject<?> subject : subjects) {
            for (Operation<?> unknown : subject.operations) {
                if (unknown.fate == Fate.UNKNOWN) {
                    writes.stream()
                            .filter(write -> unknown.ended.isBefore(write.sent))
                            .forEach(write -> unknown.settleBy(write.ended));
                }
            }
        }
    }

    private Optional<Caller> drawCaller() {
        if (callers.size() > dice.nextInt(CALLERS)) {
            Caller caller = dice.among(callers);
            if (caller.pendingOperations() > 0 || !dice.oneIn(caller.isMisled() ? 3 : 20)) {
                return Optional.of(caller);
            }
            caller.close();
            callers.remove(caller);
        }
        TestNode any = dice.among(quorum.nodes());
        return Optional.of(dice.nextBoolean() ? any : quorum.leader().orElse(any))
                .filter(TestNode::isRunning)
                .map(this::connect);
    }

    private Caller connect(TestNode member) {
        callers.add(new Caller("c" + ++connections, member, history));
        return callers.get(callers.size() - 1);
    }

    private void pipeline(Caller caller) {
        boolean leads = caller.member().isRunning()
                && quorum.standingOf(caller.member()).leads();
        boolean onlyReads = dice.oneIn(4);
        for (int left = dice.nextInt(1, 4); left > 0 && caller.pendingOperations() < MAX_PIPELINE; left--) {
            Subject<?> subject = dice.among(weighted);
            boolean writes = !onlyReads && dice.nextInt(10) < (leads ? 8 : 2);
            caller.send(writes ? subject.drawWrite() : subject.drawRead());
        }
    }

    private void subscribe(TestNode node) {
        if (node.isRunning() && subscribers.stream().noneMatch(other -> other.node() == node && !other.isClosed())) {
            subscribers.add(new Subscriber("s" + ++connections, node, history, news));
        }
    }
}
