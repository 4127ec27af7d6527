package dev.lapse.cli.quorum;

import dev.lapse.cli.remote.Access;
import dev.lapse.cli.remote.Address;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The member that the command line names, and the login that goes for all of them. */
public final class Target {
    /** A member's entry, whose peer port is of no use here. */
    private static final Pattern ENTRY =
            Pattern.compile("(?<name>(?:\\[[\\p{XDigit}:.]+]|[\\w.-]+):\\d{1,5})(?:@\\d{1,5})?");

    @Parameters(
            index = "0",
            paramLabel = "MEMBER",
            description = "Any member, as host:port or as a redis:// or rediss:// URI.")
    private String member = "";

    @Mixin
    private Access access = new Access();

    public Target() {}

    /** For a command that has its own name for the first server. */
    public Target(String member, Access access) {
        this.member = member;
        this.access = access;
    }

    Members reach() {
        return new Members(Reading.ofMember(address()));
    }

    public Address address() {
        return resolve(member);
    }

    /** Another server, which takes the same login unless it is given as a URI with its own. */
    public Address other(String word) {
        Address first = resolve(member);
        Matcher entry = ENTRY.matcher(word);
        Address named = resolve(entry.matches() && first.tls() != null ? "rediss://" + entry.group("name") : word);
        return !entry.matches() && word.contains("@") ? named : named.as(first.user(), first.password());
    }

    private Address resolve(String word) {
        Matcher entry = ENTRY.matcher(word);
        // The word is not echoed, because a mistyped URI may hold a password.
        if (!entry.matches() && !word.contains("://")) {
            throw QuorumException.refused(
                    "a server is named as host:port, or as redis[s]://[[user]:password@]host[:port]");
        }
        try {
            return access.resolve(entry.matches() ? "redis://" + entry.group("name") : word);
        } catch (IllegalArgumentException e) {
            throw QuorumException.refused("%s", String.valueOf(e.getMessage()));
        }
    }
}
