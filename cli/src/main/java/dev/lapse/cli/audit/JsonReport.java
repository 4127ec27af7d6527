package dev.lapse.cli.audit;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The report for a program. */
final class JsonReport {
    private final JsonGenerator json;

    private JsonReport(JsonGenerator json) {
        this.json = json;
    }

    static void print(Report report, PrintWriter out) throws IOException {
        try (JsonGenerator json = new JsonFactory().createGenerator(out)) {
            json.disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET).useDefaultPrettyPrinter();
            new JsonReport(json).write(report);
        }
        out.println();
    }

    private void write(Report report) throws IOException {
        json.writeStartObject();
        json.writeStringField("verdict", report.verdict().name().toLowerCase(Locale.ROOT));
        json.writeArrayFieldStart("findings");
        for (Finding finding : report.findings()) {
            json.writeStartObject();
            json.writeStringField("cause", finding.cause().id());
            json.writeStringField("node", finding.node());
            json.writeStringField("evidence", finding.evidence());
            json.writeStringField("remedy", finding.cause().remedy);
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeFieldName("gaps");
        json.writeArray(report.gaps().toArray(String[]::new), 0, report.gaps().size());
        json.writeArrayFieldStart("nodes");
        for (Report.Entry entry : report.entries()) {
            write(entry);
        }
        json.writeEndArray();
        Report.Total total = report.total();
        if (total != null) {
            json.writeObjectFieldStart("total");
            json.writeNumberField("shards", total.shards());
            json.writeNumberField("shards_counted", total.shardsCounted());
            writeFigures(total.census());
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    private void writeFigures(Census census) throws IOException {
        write("stored", Figure.exact(census.stored()));
        write("live", census.live());
        write("ghosts", census.ghosts());
        write("ghost_bytes", census.ghostBytes());
    }

    private void write(Report.Entry entry) throws IOException {
        Census census = entry.census();
        json.writeStartObject();
        json.writeStringField("name", entry.name());
        json.writeStringField("role", entry.role());
        json.writeStringField("product", entry.product());
        json.writeStringField("method", census.method());
        writeFigures(census);
        Census.Breakdown breakdown = census.breakdown();
        if (breakdown != null) {
            json.writeObjectFieldStart("breakdown");
            json.writeBooleanField("exact_keys", breakdown.exact());
            writePrefixes(breakdown);
            writeDeadlines(breakdown);
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    private void writePrefixes(Census.Breakdown breakdown) throws IOException {
        json.writeObjectFieldStart("prefixes");
        for (Tally.Prefix prefix : breakdown.tally().prefixes()) {
            json.writeObjectFieldStart(prefix.name());
            write("live", prefix.live());
            if (breakdown.seesGhosts()) {
                write("ghosts", prefix.ghosts());
            }
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    private void writeDeadlines(Census.Breakdown breakdown) throws IOException {
        json.writeObjectFieldStart("deadlines");
        for (Horizon horizon : Horizon.values()) {
            if (breakdown.seesGhosts() || !horizon.isDead()) {
                write(horizon.name().toLowerCase(Locale.ROOT), breakdown.tally().at(horizon));
            }
        }
        json.writeEndObject();
    }

    private void write(String name, Sum sum) throws IOException {
        json.writeObjectFieldStart(name);
        json.writeNumberField("keys", sum.keys().value());
        json.writeNumberField("keys_margin", sum.keys().margin());
        Figure bytes = sum.bytes();
        if (bytes != null) {
            json.writeNumberField("estimated_bytes", bytes.value());
            json.writeNumberField("bytes_margin", bytes.margin());
        }
        json.writeEndObject();
    }

    private void write(String name, @Nullable Figure figure) throws IOException {
        if (figure == null) {
            json.writeNullField(name);
            return;
        }
        json.writeObjectFieldStart(name);
        json.writeNumberField("value", figure.value());
        json.writeBooleanField("exact", figure.exact());
        if (figure.margin() > 0) {
            json.writeNumberField("margin", figure.margin());
        }
        json.writeEndObject();
    }
}
