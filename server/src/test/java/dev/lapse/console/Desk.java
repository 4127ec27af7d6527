package dev.lapse.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.engine.Engine;
import dev.lapse.host.Endpoint;
import dev.lapse.testing.TestNode;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.json.JSONArray;
import org.json.JSONObject;

/** The console's routes on a node of a test's world: no sockets, and no time but what the test lets pass. */
final class Desk {
    record Reply(int status, String body) {
        JSONObject json() {
            assertThat(status).as(body).isEqualTo(200);
            return new JSONObject(body);
        }
    }

    private final TestNode node;
    private final Engine engine;
    private final Routes routes;

    Desk(TestNode node) {
        this.node = node;
        engine = node.engine();
        routes = Routes.of(
                engine,
                node.node().users(),
                node.node()::replicationStatus,
                node.node().quorum(),
                node.node().cluster());
    }

    static String basic(String pair) {
        return "Authorization: Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
    }

    static List<JSONObject> objects(JSONObject parent, String name) {
        JSONArray array = parent.getJSONArray(name);
        return IntStream.range(0, array.length()).mapToObj(array::getJSONObject).toList();
    }

    static Map<String, Double> samples(String page) {
        return page.lines()
                .filter(line -> !line.startsWith("#"))
                .collect(toMap(
                        line -> line.substring(0, line.lastIndexOf(' ')),
                        line -> Double.valueOf(line.substring(line.lastIndexOf(' ')))));
    }

    Map<String, Double> metrics(String... headers) {
        Reply reply = get("/metrics", headers);
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
        return samples(reply.body());
    }

    Reply get(String target, String... headers) {
        return finish(begin("127.0.0.1", target, headers));
    }

    Answer begin(String from, String target, String... headers) {
        HttpRequest request = new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, target);
        for (String header : headers) {
            request.headers().set(header.split(": ", 2)[0], header.split(": ", 2)[1]);
        }
        return routes.answerTo(new Visit(request, new Endpoint(from, 50_000)));
    }

    Reply finish(Answer answer) {
        return poll(answer).orElseThrow(() -> new AssertionError("the answer waits"));
    }

    /** Takes it as far as it goes without time passing. */
    Optional<Reply> poll(Answer answer) {
        engine.runner().readTime();
        Response response = answer.step();
        while (response == null) {
            if (answer.isWaiting()) {
                node.world().settle();
            }
            if (answer.isWaiting()) {
                return Optional.empty();
            }
            response = answer.step();
        }
        FullHttpResponse rendered = response.render();
        return Optional.of(
                new Reply(rendered.status().code(), rendered.content().toString(UTF_8)));
    }
}
