package dev.lapse.console;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lapse.bytes.Bytes;
import dev.lapse.console.ChartSamples.Sample;
import dev.lapse.console.Figures.Keys;
import dev.lapse.console.Figures.Tally;
import dev.lapse.engine.report.Version;
import dev.lapse.quorum.QuorumStatus;
import dev.lapse.replication.ReplicationStatus;
import dev.lapse.replication.replica.Staleness;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code /api/state}: the present, and the past of one database or of one prefix in it. */
record StateJson(
        Figures figures,
        List<Sample> history,
        int databaseCount,
        int database,
        @Nullable Bytes prefix) implements Response.Body<JsonGenerator> {
    @Override
    public void writeTo(JsonGenerator json) throws IOException {
        writeServer(json);
        json.writeNumberField("databaseCount", databaseCount);
        json.writeNumberField("db", database);
        json.writeStringField("prefix", prefix == null ? null : Text.of(prefix));
        writeReplication(figures.replication(), json);
        json.writeStringField("trouble", figures.trouble());
        if (figures.quorum() != null) {
            writeQuorum(figures.quorum(), json);
        }
        List<Bytes> counted = figures.prefixes() == null
                ? List.of()
                : figures.prefixes().stream().distinct().toList();
        if (figures.cluster() != null) {
            figures.cluster().writeTo(json, counted);
        }
        if (figures.prefixes() != null) {
            writeTexts("prefixes", counted.stream(), json);
            writeTexts("outermostPrefixes", counted.stream().filter(inner -> isOutermost(inner, counted)), json);
        }
        Response.writeObjects("databases", figures.databases(), json, keys -> writeKeys(keys, json));
        Response.writeObjects("history", history, json, sample -> writeSample(sample, json));
    }

    /** Each job is under exactly one of those, so their counts add up. */
    private static boolean isOutermost(Bytes prefix, List<Bytes> counted) {
        return counted.stream().filter(prefix::startsWith).count() == 1;
    }

    private static void writeTexts(String name, Stream<Bytes> texts, JsonGenerator json) throws IOException {
        String[] shown = texts.map(Text::of).toArray(String[]::new);
        json.writeFieldName(name);
        json.writeArray(shown, 0, shown.length);
    }

    private void writeServer(JsonGenerator json) throws IOException {
        Figures.Server server = figures.server();
        json.writeStringField("version", Version.LAPSE);
        json.writeStringField("runId", server.runId());
        json.writeNumberField("port", server.port());
        json.writeStringField("expiryMode", server.expiryMode());
        json.writeNumberField("nowMillis", server.nowMillis());
        json.writeNumberField("uptimeMillis", server.uptimeMillis());
        json.writeBooleanField("primary", server.primary());
        json.writeStringField("readiness", server.readiness().toString());
        json.writeBooleanField("diskFailing", server.diskFailing());
        json.writeNumberField("usedBytes", figures.memory().usedBytes());
        json.writeNumberField("maxBytes", figures.memory().maxBytes());
        json.writeNumberField("clients", figures.activity().clients());
    }

    private static void writeReplication(ReplicationStatus status, JsonGenerator json) throws IOException {
        json.writeNumberField("clockOffsetMillis", status.clockOffsetMillis());
        json.writeStringField("clockSource", status.clockSource());
        ReplicationStatus.Link link = status.link();
        if (link != null) {
            json.writeObjectFieldStart("link");
            json.writeStringField("primary", link.primary().toString());
            json.writeBooleanField("up", link.up());
            json.writeNumberField("downSeconds", link.downSeconds());
            json.writeNumberField("silentSeconds", link.silentSeconds());
            json.writeNumberField("unappliedBytes", link.unappliedBytes());
            json.writeStringField("stopCause", link.stopCause());
            json.writeStringField("error", link.error());
            if (link.stalenessMillis() < Staleness.NEVER_MILLIS) {
                json.writeNumberField("stalenessMillis", link.stalenessMillis());
            }
            json.writeStringField("staleCause", link.staleCause());
            json.writeStringField("stalenessCaveat", link.stalenessCaveat());
            json.writeEndObject();
        }
        Response.writeObjects("replicas", status.replicas(), json, replica -> {
            json.writeStringField("address", replica.address().toString());
            json.writeBooleanField("online", replica.online());
            json.writeNumberField("lagBytes", replica.lagBytes());
            json.writeNumberField("lagSeconds", replica.lagSeconds());
        });
    }

    private static void writeQuorum(QuorumStatus status, JsonGenerator json) throws IOException {
        json.writeObjectFieldStart("quorum");
        json.writeStringField("name", status.name());
        json.writeStringField("self", status.self().name());
        json.writeStringField(
                "primary", status.primary() == null ? null : status.primary().name());
        json.writeNumberField("term", status.term());
        json.writeNumberField("elections", status.elections());
        json.writeNumberField("spareMembers", status.spareMembers());
        json.writeNumberField("medianCommitMicros", status.commitMicros().getValueAtPercentile(50));
        json.writeNumberField("p99CommitMicros", status.commitMicros().getValueAtPercentile(99));
        Response.writeObjects("members", status.members(), json, member -> {
            json.writeStringField("address", member.address().name());
            json.writeBooleanField("votes", member.votes());
            json.writeBooleanField("up", member.up());
            json.writeNumberField("lagEntries", member.lagEntries());
            json.writeNumberField("silentMillis", member.silentMillis());
        });
        json.writeEndObject();
    }

    private static void writeKeys(Keys keys, JsonGenerator json) throws IOException {
        json.writeNumberField("db", keys.database());
        writeTally(keys.all(), json);
        json.writeNumberField("ghostBytes", keys.ghostBytes());
        json.writeNumberField("oldestGhostAgeMillis", keys.oldestGhostAgeMillis());
        Response.writeObjects("prefixes", keys.byPrefix().entrySet(), json, counted -> {
            json.writeStringField("prefix", Text.of(counted.getKey()));
            writeTally(counted.getValue(), json);
        });
    }

    private static void writeTally(Tally tally, JsonGenerator json) throws IOException {
        json.writeNumberField("live", tally.live());
        json.writeNumberField("ghosts", tally.ghosts());
        json.writeNumberField("dyingInMinute", tally.dyingInMinute());
        json.writeNumberField("dyingInHour", tally.dyingInHour());
    }

    /** What was not known at the time is left out, and the charts show a gap. */
    private void writeSample(Sample sample, JsonGenerator json) throws IOException {
        json.writeNumberField("uptimeMillis", sample.uptimeMillis());
        if (sample.isGap()) {
            return;
        }
        Keys keys = sample.databases().stream()
                .filter(candidate -> candidate.database() == database)
                .findFirst()
                .orElseGet(() -> new Keys(database, Tally.NONE, 0, 0, Map.of()));
        Tally tally = prefix == null ? keys.all() : keys.byPrefix().get(prefix);
        if (tally != null) {
            json.writeNumberField("live", tally.live());
            json.writeNumberField("ghosts", tally.ghosts());
        }
        json.writeNumberField("ghostBytes", keys.ghostBytes());
        json.writeNumberField("expiredPerSecond", sample.expiredPerSecond());
        if (sample.expiredPerSecond() > 0) {
            json.writeNumberField("medianLagMillis", sample.medianLagMillis());
            json.writeNumberField("p99LagMillis", sample.p99LagMillis());
        }
    }
}
