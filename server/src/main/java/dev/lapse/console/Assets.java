package dev.lapse.console;

import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;

import java.io.InputStream;
import java.util.Map;
import java.util.Objects;

/** The dashboard's files in the jar. A path only picks from this list, so it can reach nothing else. */
final class Assets {
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final Map<String, String> RESOURCES = Map.ofEntries(
            Map.entry("/", "index.html"),
            Map.entry("/address.js", "address.js"),
            Map.entry("/icon.svg", "icon.svg"),
            Map.entry("/dashboard.css", "dashboard.css"),
            Map.entry("/dashboard.js", "dashboard.js"),
            Map.entry("/charts.js", "charts.js"),
            Map.entry("/cluster.js", "cluster.js"),
            Map.entry("/common.js", "common.js"),
            Map.entry("/jobs.js", "jobs.js"),
            Map.entry("/quorum.js", "quorum.js"),
            Map.entry("/status.js", "status.js"),
            Map.entry("/uplot.css", UPLOT + "uPlot.min.css"),
            Map.entry("/uplot.js", UPLOT + "uPlot.iife.min.js"));
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    private Assets() {}

    static Response at(String path) {
        String resource = RESOURCES.get(path);
        if (resource == null) {
            throw new Refusal(NOT_FOUND, "There is nothing here. Try /, /metrics, /healthz or /readyz.");
        }
        String type = TYPES.get(resource.substring(resource.lastIndexOf('.') + 1));
        return new Response(OK, type + "; charset=utf-8", out -> {
            try (InputStream in = Objects.requireNonNull(Assets.class.getResourceAsStream(resource), resource)) {
                in.transferTo(out);
            }
        });
    }
}
