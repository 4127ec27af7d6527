package dev.lapse.command.insight;

import dev.lapse.command.Options;
import dev.lapse.config.ExpirySettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.client.Client;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.memory.Reclaimer;
import dev.lapse.engine.report.Info;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.host.ProcessFacts;
import dev.lapse.keyspace.contents.Entry;
import dev.lapse.keyspace.query.ReportedCounts;
import dev.lapse.loop.TimeSlice;
import dev.lapse.resp.ErrorReply;
import dev.lapse.resp.Reply;
import dev.lapse.store.Memory;

/** {@code MEMORY} and the memory section of {@code INFO}. The figures leave out the JVM's garbage. */
public final class MemoryCommands {
    /** A slot of 8 bytes in a table that is two thirds full on average. */
    private static final int TABLE_BYTES_PER_KEY = 12;

    private final Engine engine;
    private final Memory memory;
    private long peakBytes;

    private MemoryCommands(Engine engine) {
        this.engine = engine;
        this.memory = engine.keyspace().memory();
    }

    public static void install(Engine engine) {
        MemoryCommands commands = new MemoryCommands(engine);
        engine.timers().every(1000, commands::usedBytes);
        engine.info().add(Info.Section.MEMORY, commands::describe);
        Family family = engine.commands().family(Group.SERVER).container("memory", "Tells where the memory goes.");
        family.reads("usage key [SAMPLES count]", "Returns the bytes that a key holds.", MemoryCommands::usage)
                .key(2, KeyUse.INSPECT);
        family.add("stats", "Returns the totals.", commands::stats);
        family.add("doctor", "Sums the totals up in words.", commands::explain);
        family.add("malloc-stats", "The same as DOCTOR.", commands::explain);
        family.add("purge", "Compacts sparse pages now, for up to a tenth of a second.", commands::purge);
    }

    private static void usage(Call call) {
        for (Options options = new Options(call, 3); options.hasMore(); ) {
            // Every value knows its size, so there is nothing to sample.
            if (!options.take("SAMPLES", 1) || call.integer(options.value()) < 0) {
                throw ErrorReply.syntax();
            }
        }
        Entry entry = call.db().inspect(call.arg(2));
        if (entry == null) {
            call.reply().nil();
        } else {
            call.reply().integer(entry.bytes() + TABLE_BYTES_PER_KEY);
        }
    }

    private long usedBytes() {
        long used = engine.memoryBytes();
        peakBytes = Math.max(peakBytes, used);
        return used;
    }

    private long clientBytes(boolean replicas) {
        return engine.clients().all().stream()
                .filter(client -> (client.kind() == Client.Kind.REPLICA) == replicas)
                .mapToLong(client -> client.memoryBytes() - client.outbox().heldStreamBytes)
                .sum();
    }

    private void describe(Info.Fields fields) {
        long used = usedBytes();
        long resident = ProcessFacts.residentBytes();
        fields.addBytes("used_memory", used);
        fields.addBytes("used_memory_rss", resident);
        fields.addBytes("used_memory_peak", peakBytes);
        fields.add("used_memory_overhead", used - memory.usedBytes())
                .add("used_memory_startup", Reclaimer.BASE_BYTES)
                .add("used_memory_dataset", memory.usedBytes());
        long allocated = memory.pageBytes() - memory.slackBytes();
        fields.add("allocator_allocated", allocated)
                .add("allocator_active", memory.pageBytes())
                .add(
                        "allocator_frag_ratio",
                        (double) Math.max(1, memory.pageBytes()) / (double) Math.max(1, allocated),
                        2)
                .add("allocator_frag_bytes", memory.slackBytes());
        fields.addBytes("total_system_memory", ProcessFacts.machineBytes());
        fields.add("maxmemory_process", engine.config().get(ExpirySettings.MAXMEMORY_PROCESS));
        fields.addBytes("maxmemory", engine.config().get(ExpirySettings.MAXMEMORY));
        fields.add(
                        "maxmemory_policy",
                        engine.config().get(ExpirySettings.MAXMEMORY_POLICY).toString())
                .add("mem_fragmentation_ratio", (double) resident / (double) used, 2)
                .add("mem_fragmentation_bytes", resident - used)
                .add("mem_not_counted_for_evict", used - engine.reclaimer().usedBytes())
                .add("mem_clients_slaves", clientBytes(true))
                .add("mem_clients_normal", clientBytes(false))
                .add("mem_allocator", "lapse-pages")
                .add("lazyfree_pending_objects", memory.chunks().garbageCount());
    }

    private void stats(Call call) {
        long used = usedBytes();
        long keys = engine.keyspace().total(ReportedCounts::reported);
        Reply reply = call.reply().map(9);
        reply.bulk("peak.allocated").integer(peakBytes).bulk("total.allocated").integer(used);
        reply.bulk("startup.allocated").integer(Reclaimer.BASE_BYTES);
        reply.bulk("clients.slaves")
                .integer(clientBytes(true))
                .bulk("clients.normal")
                .integer(clientBytes(false));
        reply.bulk("overhead.total")
                .integer(used - memory.usedBytes())
                .bulk("keys.count")
                .integer(keys);
        reply.bulk("keys.bytes-per-key").integer(keys == 0 ? 0 : memory.usedBytes() / keys);
        reply.bulk("dataset.bytes").integer(memory.usedBytes());
    }

    private void explain(Call call) {
        long ghostBytes = engine.keyspace().total(ReportedCounts::ghostBytes);
        call.reply()
                .verbatim("Pages hold " + Info.forPeople(memory.pageBytes()) + ", of which "
                        + Info.forPeople(memory.slackBytes())
                        + " is free.\n"
                        + "The directories of large values and the deadline index hold "
                        + Info.forPeople(memory.heapBytes()) + ".\n"
                        + "Keys past their deadline account for " + Info.forPeople(ghostBytes) + ".\n"
                        + "Clients' buffers hold " + Info.forPeople(clientBytes(false) + clientBytes(true)) + ".\n");
    }

    private void purge(Call call) {
        engine.keyspace().tidy(new TimeSlice(engine.host().clock()).lasting(100_000_000));
        call.reply().ok();
    }
}
