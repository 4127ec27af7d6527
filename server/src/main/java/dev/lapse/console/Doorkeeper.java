package dev.lapse.console;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.FORBIDDEN;
import static io.netty.handler.codec.http.HttpResponseStatus.METHOD_NOT_ALLOWED;
import static io.netty.handler.codec.http.HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE;
import static io.netty.handler.codec.http.HttpResponseStatus.REQUEST_HEADER_FIELDS_TOO_LARGE;
import static io.netty.handler.codec.http.HttpResponseStatus.REQUEST_URI_TOO_LONG;
import static io.netty.handler.codec.http.HttpResponseStatus.UNAUTHORIZED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lapse.acl.User;
import dev.lapse.acl.Users;
import dev.lapse.bytes.Bytes;
import dev.lapse.config.Config;
import dev.lapse.config.ServerSettings;
import dev.lapse.engine.table.CommandTable;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.util.NetUtil;
import java.util.Base64;
import java.util.Set;
import java.util.stream.Stream;

/** Decides whether a request is heard at all, and as which user. */
record Doorkeeper(Config config, CommandTable commands, Users users) {
    private static final String BASIC = "Basic ";
    private static final Set<HttpMethod> READS = Set.of(HttpMethod.GET, HttpMethod.HEAD);

    /** The checks that every request passes, a health check too. */
    void screen(Visit visit) {
        checkForm(visit);
        if (config.get(ServerSettings.PROTECTED_MODE)
                && users.defaultUserHasNoPassword()
                && !visit.remote().isLocal()) {
            throw new Refusal(
                    FORBIDDEN,
                    "Lapse is in protected mode: it has no password, so it answers this machine only. Set requirepass"
                            + " or, if the network is trusted, protected-mode no.");
        }
    }

    void requireOwnName(Visit visit) {
        if (!isOwnName(visit.header(HttpHeaderNames.HOST).replaceFirst(":\\d*$", ""))) {
            throw new Refusal(
                    FORBIDDEN, "Lapse does not answer to this host name. Add the name to http-allowed-hosts.");
        }
    }

    /** A link from elsewhere may open the page, but another site's script or image gets no work done. */
    static void requireOwnPage(Visit visit) {
        if (visit.header("sec-fetch-site").endsWith("-site")) {
            throw new Refusal(FORBIDDEN, "A page of another site cannot ask for this.");
        }
    }

    Visitor identify(Visit visit) {
        String authorization = visit.header(HttpHeaderNames.AUTHORIZATION);
        if (!authorization.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
            if (users.requiresPassword()) {
                throw new Refusal(UNAUTHORIZED, "Log in with a user name and password, as for AUTH.");
            }
            return new Visitor(commands, users.defaultPrincipal(), false);
        }
        byte[] pair = decode(authorization.substring(BASIC.length()).strip());
        int colon = new String(pair, ISO_8859_1).indexOf(':');
        User user = colon < 0
                ? null
                : users.logIn(
                        Bytes.wrap(pair, 0, colon),
                        Bytes.wrap(pair).slice(colon + 1, pair.length),
                        "addr=" + visit.remote() + " name=http");
        if (user == null) {
            throw new Refusal(UNAUTHORIZED, "The user name or password is wrong, or the user is switched off.");
        }
        return new Visitor(commands, user, true);
    }

    private static void checkForm(Visit visit) {
        Throwable fault = visit.request().decoderResult().cause();
        if (fault instanceof TooLongHttpLineException) {
            throw new Refusal(REQUEST_URI_TOO_LONG, "The address is too long.");
        }
        if (fault instanceof TooLongHttpHeaderException) {
            throw new Refusal(REQUEST_HEADER_FIELDS_TOO_LARGE, "The headers are too long.");
        }
        if (fault != null) {
            throw new Refusal(BAD_REQUEST, "This port speaks HTTP, and the request is malformed.");
        }
        if (!READS.contains(visit.request().method())) {
            throw new Refusal(METHOD_NOT_ALLOWED, "This port is read-only.");
        }
        if (visit.hasBody()) {
            throw new Refusal(REQUEST_ENTITY_TOO_LARGE, "A request to this port has no body.");
        }
    }

    /**
     * Another site can point its own name at this server, and a browser then lets its pages read the answers. It cannot
     * make the browser send an address, {@code localhost} or no name at all.
     */
    private boolean isOwnName(String host) {
        Stream<String> named = Stream.concat(
                config.get(ServerSettings.HTTP_ALLOWED_HOSTS).stream(),
                config.get(ServerSettings.BIND).stream().map(entry -> entry.replaceFirst("^-", "")));
        return host.isEmpty()
                || NetUtil.isValidIpV4Address(host)
                || NetUtil.isValidIpV6Address(host)
                || Stream.concat(Stream.of("localhost"), named).anyMatch(host::equalsIgnoreCase);
    }

    private static byte[] decode(String credentials) {
        try {
            return Base64.getDecoder().decode(credentials);
        } catch (IllegalArgumentException e) {
            throw new Refusal(BAD_REQUEST, "The credentials are not Base64.");
        }
    }
}
