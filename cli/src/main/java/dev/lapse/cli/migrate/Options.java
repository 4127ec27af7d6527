package dev.lapse.cli.migrate;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What the operator allows, and what cannot be found out. */
final class Options {
    @Option(names = "--dry-run", description = "Check, show the steps, and change nothing.")
    boolean dryRun;

    @Option(names = "--replace", description = "Let the sync discard data that TO holds.")
    boolean replace;

    @Option(names = "--keep-users", description = "Leave TO's users and passwords as they are.")
    boolean keepUsers;

    @Option(
            names = "--unused-module",
            paramLabel = "NAME",
            description = "A module of FROM that no client needs. May be repeated.")
    List<String> unusedModules = new ArrayList<>();

    @Option(
            names = "--sentinel",
            paramLabel = "URI",
            description = "A Sentinel, if they need a password or TLS, or cannot be reached at the addresses that they"
                    + " announce. May be repeated.")
    List<String> sentinels = new ArrayList<>();

    @Option(
            names = "--from-address",
            paramLabel = "HOST:PORT",
            description = "Where TO reaches FROM, if that differs from the URI.")
    @Nullable
    String fromAddress;

    @Option(
            names = "--max-pause",
            paramLabel = "MS",
            description = "The longest that the swap may hold writes. Default: ${DEFAULT-VALUE}.")
    int maxPauseMillis = 5000;
}
