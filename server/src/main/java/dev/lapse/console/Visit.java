package dev.lapse.console;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;

import dev.lapse.bytes.Bytes;
import dev.lapse.bytes.Numbers;
import dev.lapse.host.Endpoint;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.Optional;

/** A request, and where it came from. */
record Visit(HttpRequest request, Endpoint remote) {
    String path() {
        return new QueryStringDecoder(request.uri()).rawPath();
    }

    /** Empty if it is absent. */
    String header(CharSequence name) {
        return request.headers().get(name, "");
    }

    boolean hasBody() {
        return !header(HttpHeaderNames.CONTENT_LENGTH).matches("0*")
                || request.headers().contains(HttpHeaderNames.TRANSFER_ENCODING);
    }

    Optional<String> parameter(String name) {
        try {
            return new QueryStringDecoder(request.uri())
                    .parameters().getOrDefault(name, List.of()).stream().findFirst();
        } catch (IllegalArgumentException e) {
            throw new Refusal(BAD_REQUEST, "The query has a malformed percent escape.");
        }
    }

    /** A parameter from {@code least} to {@code most}, which is {@code least} if it is absent. */
    long number(String name, long least, long most) {
        long number = parameter(name).map(Bytes::of).map(Numbers::parseLong).orElse(least);
        if (number < least || number > most) {
            throw new Refusal(BAD_REQUEST, name + " must be a whole number from " + least + " to " + most + ".");
        }
        return number;
    }
}
