package dev.lapse.simulation;

import dev.lapse.config.ConfigException;
import dev.lapse.config.ReplicationSettings;
import dev.lapse.engine.Engine;
import dev.lapse.keyspace.Keyspace;
import dev.lapse.store.PageSource;
import dev.lapse.testing.FakeDisk;
import dev.lapse.testing.ManualClock;
import dev.lapse.testing.TestClient;
import dev.lapse.testing.TestNode;
import dev.lapse.testing.World;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One node of a simulation. Every turn that it gets, and every start, is checked against the model. */
final class Member {
    /** The version that a connection of its own is waiting to hear is on disk. */
    private record Wait(TestClient client, int mark) {}

    private final Dice dice;
    private final Streams streams;
    private final Consumer<String> trace;
    private final TestNode node;
    private final Past past = new Past();
    private final Room room = new Room();
    private Durability durability;
    private TestClient client;
    private Sighting seen;
    private Wait wait;

    /** A connection that is blocked on the list of database 0. */
    private TestClient worker;

    private List<String> role = List.of();
    private boolean sweeping;
    private boolean lostPower;
    private boolean workersStalled;

    /** Its disk fails, as the last thing before a crash, so it promises nothing more. */
    private boolean dying;

    Member(World world, Dice dice, Streams streams, Consumer<String> trace) {
        this.dice = dice;
        this.streams = streams;
        this.durability = dice.among(List.of(Durability.values()));
        List<String> directives = new ArrayList<>(durability.directives());
        directives.addAll(otherDirectives());
        this.node = world.startOn(new FakeDisk(new ManualClock()), directives.toArray(String[]::new))
                .rebootWith(() -> room, PageSource.HEAP);
        this.trace = event -> trace.accept(node.port() + " " + event);
        this.trace.accept(String.join(" ", directives));
    }

    private List<String> otherDirectives() {
        return List.of(
                "--save",
                dice.oneIn(3) ? "1 1" : "",
                "--auto-aof-rewrite-min-size",
                dice.oneIn(3) ? "2kb" : "64mb",
                "--repl-backlog-size",
                dice.nextBoolean() ? "16kb" : "1mb",
                "--repl-backlog-ttl",
                dice.oneIn(4) ? "1" : "3600",
                "--repl-timeout",
                "3",
                "--repl-ping-replica-period",
                "1",
                "--lazyfree-lazy-expire",
                dice.nextBoolean() ? "yes" : "no",
                "--databases",
                String.valueOf(Data.DATABASES),
                "--counted-prefixes",
                Data.PREFIX,
                "--expiry-feed-prefixes",
                Data.PREFIX);
    }

    TestNode node() {
        return node;
    }

    Sighting seen() {
        return seen;
    }

    boolean isPrimary() {
        return node.isRunning() && !keyspace().isReplica();
    }

    long now() {
        return keyspace().timeline().millis();
    }

    /** Checks what the node has loaded, and connects to it. */
    void greet() {
        seen = Sighting.of(engine());
        trace.accept("starts at " + seen.place());
        past.recover(seen.data(), lostPower);
        if (isPrimary()) {
            streams.record(seen, past.latest(), past.latest());
        } else if (streams.knows(seen.streamId())) {
            streams.versionAt(seen.streamId(), seen.offset(), seen.data());
        }
        client = node.connect();
        wait = null;
        worker = null;
        sweeping = true;
        dying = false;
        lostPower = false;
        turn(List.of(Order.unchecked("HELLO 3")));
    }

    /** Returns whether there was a task. The workers are as late as the simulation likes. */
    boolean work() {
        return !workersStalled && node.runOneTask(dice);
    }

    void stallWorkers(boolean stalled) {
        workersStalled = stalled;
    }

    /** Returns whether the node wants another turn at once. */
    boolean read() {
        return turn(Reads.draw(dice));
    }

    void write(List<Order> unit) {
        if (isPrimary() && !engine().pause().isActive()) {
            List<Order> orders = new ArrayList<>(Reads.draw(dice));
            orders.addAll(room.level == Room.Level.NONE ? Order.whenFull(unit) : unit);
            trace.accept(orders.get(0) + " " + unit);
            long now = now();
            Data before = seen.data().sweptAt(now);
            turn(orders);
            // Whatever state the log is in, a change has been acknowledged.
            if (!before.equals(seen.data().sweptAt(now))) {
                promiseLogged();
            }
        }
    }

    void awaitJob() {
        if (worker == null && !engine().pause().isActive()) {
            trace.accept("has a worker wait");
            worker = node.connect().send("BLPOP " + Data.LIST + " 0");
            worker.wire().deliver(Integer.MAX_VALUE);
            turn(List.of());
        }
    }

    void leave(Room.Level level) {
        trace.accept("has room: " + level);
        room.level = level;
        engine().budget().review();
    }

    /** Runs a command that changes no data, and no time either. */
    void tell(String line) {
        trace.accept(line);
        turn(List.of(Order.unchecked(line)));
    }

    void promote() {
        long before = now();
        tell("REPLICAOF NO ONE");
        if (isPrimary()) {
            Promise.TIME.requireEqual(before, now(), "The time after REPLICAOF NO ONE");
        }
    }

    void sweep(boolean wanted) {
        sweeping = wanted;
        tell("DEBUG SET-ACTIVE-EXPIRE " + (wanted ? 1 : 0));
    }

    /** Asks for the present version to be put on disk. The answer takes some turns. */
    void secure() {
        if (wait == null) {
            String line = dice.nextBoolean() ? "SAVE" : "WAITAOF 1 0 0";
            trace.accept(line);
            wait = new Wait(node.connect().send("PING").send(line), past.mark());
            wait.client.wire().deliver(Integer.MAX_VALUE);
            turn(List.of());
        }
    }

    /** Returns what to call once the node has run, with its workers keeping up, for over a second. */
    Runnable expectSync() {
        int mark = past.mark();
        boolean due = durability == Durability.EVERY_SECOND && isLogWhole();
        return () -> {
            if (due) {
                past.promiseSynced(mark);
            }
        };
    }

    void shutDown() {
        trace.accept("SHUTDOWN");
        node.connect()
                .send(durability.hasLog() && dice.nextBoolean() ? "SHUTDOWN NOW" : "SHUTDOWN NOW SAVE")
                .wire()
                .deliver(Integer.MAX_VALUE);
        turn(List.of());
    }

    /** From now on the disk takes only a few more steps, so that the crash falls in the middle of something. */
    void beginToDie() {
        trace.accept("begins to die");
        dying = true;
        if (worker != null) {
            worker.wire().close();
            worker.wire().peer().deliver(0);
            worker = null;
        }
        workersStalled = false;
        node.disk().failAfter(dice.nextInt(8));
    }

    void crash(boolean losesPower) {
        trace.accept(losesPower ? "loses power" : "is killed");
        rememberRole();
        end(losesPower);
    }

    private void rememberRole() {
        role = engine().config()
                .get(ReplicationSettings.REPLICAOF)
                .map(primary -> List.of("--replicaof", primary.host(), String.valueOf(primary.port())))
                .orElse(List.of());
    }

    private void end(boolean losesPower) {
        lostPower |= losesPower;
        node.crash(losesPower ? node.disk().afterPowerCut(dice) : node.disk().afterKill());
    }

    /** Now and then an operator has changed the settings, and the files are those of the earlier ones. */
    void restart() {
        if (dice.oneIn(5)) {
            durability = dice.among(List.of(Durability.values()));
            trace.accept(String.join(" ", durability.directives()));
        }
        if (dice.oneIn(4)) {
            crashWhileStarting();
        }
        boot();
        greet();
    }

    private void boot() {
        node.boot(Stream.concat(durability.directives().stream(), role.stream()).toArray(String[]::new));
    }

    private void crashWhileStarting() {
        node.disk().failAfter(dice.nextInt(12));
        try {
            boot();
        } catch (ConfigException refusal) {
            trace.accept("does not start: " + refusal.getMessage());
        }
        end(dice.nextBoolean());
    }

    private boolean turn(List<Order> orders) {
        if (engine().lifecycle().isStopped()) {
            past.promiseSynced(dying || isEmptied() ? 0 : past.mark());
            trace.accept("stops, and loses power");
            rememberRole();
            node.stop();
            end(true);
            return false;
        }
        boolean wasPrimary = isPrimary();
        boolean wasEmptied = isEmptied();
        boolean held = keyspace().areRemovalsHeld();
        Session session = new Session(seen.data(), now());
        orders.forEach(order -> client.sendWords((Object[]) order.line().split(" ")));
        client.wire().deliver(Integer.MAX_VALUE);
        boolean hasMore = engine().turn() == 0;
        List<Object> replies = repliesTo(client);
        for (int i = 0; i < orders.size() && !dying && !wasEmptied; i++) {
            orders.get(i).check(session, replies.get(i));
        }
        Sighting before = seen;
        seen = Sighting.of(engine());
        if (wasPrimary || isPrimary()) {
            checkPrimary(session, wasPrimary && !held);
        } else if (!isEmptied()) {
            checkReplica(before);
        }
        notePromises();
        return hasMore || engine().lifecycle().isStopped();
    }

    private void checkPrimary(Session session, boolean couldRemove) {
        List<Data> beforeWaking = checkWorker(session);
        Data swept = seen.data().sweptAt(session.now);
        if (!dying) {
            Data expected = session.data.sweptAt(session.now);
            Promise.WRITES.requireEqual(expected.items(), swept.items(), "The primary's keys");
            Promise.FEED.requireEqual(expected.feeds(), swept.feeds(), "The primary's feeds");
        }
        if (sweeping && couldRemove && isPrimary() && !keyspace().areRemovalsHeld()) {
            Promise.PROMPT_EXPIRY.requireEqual(swept, seen.data(), "What is stored at " + session.now);
        }
        Version version = new Version(seen.data(), session.now, beforeWaking);
        streams.record(seen, past.latest(), version);
        past.add(version);
    }

    /** Returns the data from before the worker's pop, if there was one. */
    private List<Data> checkWorker(Session session) {
        if (worker == null || !isPrimary()) {
            worker = null;
            return List.of();
        }
        List<Object> replies = repliesTo(worker);
        Data.Database database = session.data.databases().get(0);
        Item jobs = database.find(Data.LIST, session.now);
        Promise.BLOCKING.requireEqual(
                jobs.exists() ? List.of(List.of(Data.LIST, jobs.parts().get(0).value())) : List.of(),
                replies,
                "The worker");
        if (!jobs.exists()) {
            return List.of();
        }
        Data before = session.data.copy();
        database.put(
                Data.LIST, jobs.holding(jobs.parts().subList(1, jobs.parts().size())));
        worker.wire().close();
        worker = null;
        return List.of(before);
    }

    /** Whether it has dropped its data to make room for a snapshot. Its files still hold that data. */
    private boolean isEmptied() {
        return node.node().persistence().isDataDropped();
    }

    private void checkReplica(Sighting before) {
        if (seen.isAtSamePlaceAs(before) || !streams.knows(seen.streamId())) {
            Promise.REPLICAS_FOLLOW.requireEqual(before.data(), seen.data(), "With nothing from its primary");
            return;
        }
        trace.accept("is at " + seen.place());
        streams.between(before, seen).forEach(past::add);
        past.add(streams.versionAt(seen.streamId(), seen.offset(), seen.data()));
    }

    private void notePromises() {
        if (isLogWhole()) {
            promiseLogged();
        }
        if (wait != null) {
            hear(repliesTo(wait.client));
        }
    }

    private void promiseLogged() {
        if (durability.hasLog() && !dying) {
            past.promiseWritten(past.mark());
            past.promiseSynced(durability == Durability.ALWAYS ? past.mark() : 0);
        }
    }

    private void hear(List<Object> replies) {
        for (Object reply :
                replies.stream().filter(each -> !each.equals("PONG")).toList()) {
            trace.accept("answers " + reply);
            if (reply.equals("OK")
                    || (reply instanceof List<?> counts && counts.get(0).equals(1L))) {
                past.promiseSynced(wait.mark);
            }
            wait.client.wire().close();
            wait = null;
        }
    }

    /** After a full sync a replica's log is behind until it has been rewritten. */
    boolean isLogWhole() {
        return node.node().persistence().isDurableAt(0);
    }

    private static List<Object> repliesTo(TestClient asker) {
        asker.wire().peer().deliver(Integer.MAX_VALUE);
        return asker.arrivedReplies();
    }

    private Engine engine() {
        return node.engine();
    }

    private Keyspace keyspace() {
        return engine().keyspace();
    }
}
