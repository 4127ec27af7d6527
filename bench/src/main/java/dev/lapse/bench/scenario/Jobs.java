package dev.lapse.bench.scenario;

import dev.lapse.bench.rig.Checks;
import dev.lapse.bench.rig.Loader;
import dev.lapse.bench.rig.Server;
import dev.lapse.bench.rig.Template;
import java.io.IOException;
import java.util.List;
import redis.clients.jedis.Protocol;

/** A queue of jobs of about 100 bytes, in one key of each type that queues use. */
enum Jobs {
    LIST(Protocol.Command.LLEN, "RPUSH", Jobs.KEY, Jobs.JOB),
    ZSET(Protocol.Command.ZCARD, "ZADD", Jobs.KEY, Template.NUMBER, Jobs.JOB),
    STREAM(Protocol.Command.XLEN, "XADD", Jobs.KEY, "*", "job", Jobs.JOB);

    static final String KEY = "queue";

    private static final String JOB = "{'class':'Mailer','args':[" + Template.NUMBER
            + "],'jid':'5f1c0a7e9b3d','queue':'default','retry':true,'at':1798}";

    private final Protocol.Command length;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> add;

    Jobs(Protocol.Command length, String... add) {
        this.length = length;
        this.add = List.of(add);
    }

    Server fill(Server server, int jobs) throws IOException {
        add(server, jobs);
        expect(server, jobs);
        return server;
    }

    void add(Server server, int jobs) throws IOException {
        Loader.load(server, jobs, add);
    }

    void expect(Server server, long jobs) {
        Object found = server.client().sendCommand(length, KEY);
        Checks.check(found.equals(jobs), "the queue has " + found + " jobs, not " + jobs);
    }
}
