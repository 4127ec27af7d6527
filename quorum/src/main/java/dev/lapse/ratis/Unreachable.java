package dev.lapse.ratis;

import dev.lapse.config.MemberAddress;
import dev.lapse.config.QuorumSettings;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import javax.net.ssl.SSLException;
import org.apache.ratis.thirdparty.io.grpc.Status;

/** A server gave no answer on its peer port. */
final class Unreachable extends IOException {
    private static final long serialVersionUID = 1;

    Unreachable(MemberAddress server, Status status, boolean hasKey) {
        super(server.name() + " is unreachable on its peer port " + server.peerPort() + ": " + why(status, hasKey));
    }

    private static String why(Status status, boolean hasKey) {
        String key = QuorumSettings.QUORUM_KEY_FILE.name();
        for (Throwable cause = status.getCause(); cause != null; cause = cause.getCause()) {
            if (cause instanceof CertificateException) {
                return "it has another " + key + ", and all members need the same";
            } else if (cause instanceof SSLException
                    && cause.getClass().getSimpleName().equals("NotSslRecordException")) {
                return "it has no " + key + ", and this server has one";
            } else if (cause instanceof UnknownHostException) {
                return "its host name is unknown";
            } else if (cause instanceof ConnectException) {
                return "nothing accepts the connection";
            }
        }
        return switch (status.getCode()) {
            case DEADLINE_EXCEEDED -> "it does not answer";
            case ABORTED -> String.valueOf(status.getDescription());
            case UNIMPLEMENTED -> "what answers there is not Lapse";
            default -> hasKey ? "it closes the connection" : "it closes the connection, as it would if it had a " + key;
        };
    }
}
