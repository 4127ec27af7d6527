package dev.lapse.console;

import io.netty.handler.codec.http.HttpResponseStatus;

/** Ends a request with a status and a sentence that says why. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private final String reason;

    Refusal(HttpResponseStatus status, String reason) {
        super(reason, null, false, false);
        this.status = status.code();
        this.reason = reason;
    }

    Response response() {
        return Response.text(HttpResponseStatus.valueOf(status), reason);
    }
}
