package dev.lapse.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** What a request is answered with. The body is written off the engine's thread, so it holds only immutable things. */
record Response(HttpResponseStatus status, String contentType, Body<OutputStream> body, boolean prompts) {
    /** The page loads nothing but this server's own files, and no script in it can turn text into markup. */
    private static final String CONTENT_POLICY = "default-src 'none'; script-src 'self'; style-src 'self';"
            + " img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'; trusted-types 'none'";

    interface Body<T> {
        void writeTo(T target) throws IOException;
    }

    interface Fields<T> {
        void write(T item) throws IOException;
    }

    Response(HttpResponseStatus status, String contentType, Body<OutputStream> body) {
        this(status, contentType, body, false);
    }

    static Response text(HttpResponseStatus status, String line) {
        return new Response(status, "text/plain; charset=utf-8", out -> out.write((line + "\n").getBytes(UTF_8)));
    }

    /** A JSON object with the fields that the body writes. */
    static Response json(Body<JsonGenerator> fields) {
        return new Response(HttpResponseStatus.OK, "application/json", out -> {
            try (JsonGenerator json = new JsonFactory().createGenerator(out)) {
                json.writeStartObject();
                fields.writeTo(json);
                json.writeEndObject();
            }
        });
    }

    /** A field that holds an array with one object for each item. */
    static <T> void writeObjects(String name, Iterable<T> items, JsonGenerator json, Fields<T> fields)
            throws IOException {
        json.writeArrayFieldStart(name);
        for (T item : items) {
            json.writeStartObject();
            fields.write(item);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    /** If it is for want of a login, it has a browser ask for one. */
    Response prompting() {
        return new Response(status, contentType, body, status.equals(HttpResponseStatus.UNAUTHORIZED));
    }

    FullHttpResponse render() {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        try {
            body.writeTo(content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        FullHttpResponse response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(content.toByteArray()));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, contentType)
                .setInt(HttpHeaderNames.CONTENT_LENGTH, content.size())
                .set(HttpHeaderNames.CACHE_CONTROL, "no-store")
                .set(HttpHeaderNames.CONTENT_SECURITY_POLICY, CONTENT_POLICY)
                .set("x-content-type-options", "nosniff")
                .set("cross-origin-resource-policy", "same-origin")
                .set("referrer-policy", "no-referrer");
        if (prompts) {
            response.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, "Basic realm=\"Lapse\", charset=\"UTF-8\"");
        } else if (status.equals(HttpResponseStatus.METHOD_NOT_ALLOWED)) {
            response.headers().set(HttpHeaderNames.ALLOW, "GET, HEAD");
        }
        return response;
    }
}
