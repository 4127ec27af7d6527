package dev.lapse.console;

import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;

import java.io.InputStream;
import java.util.Map;
import java.util.Objects;

/** The dashboard's files in the jar. A path only picks from this list, so it can reach nothing else. */
final class Assets {
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final Map<String, String> RESOURCES = Map.of(
            "/", "index.html",
            "/icon.svg", "icon.svg",
            "/dashboard.css", "dashboard.css",
            "/dashboard.js", "dashboard.js",
            "/charts.js", "charts.js",
            "/common.js", "common.js",
            "/jobs.js", "jobs.js",
            "/status.js", "status.js",
            "/uplot.css", UPLOT + "uPlot.min.css",
            "/uplot.js", UPLOT + "uPlot.iife.min.js");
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
