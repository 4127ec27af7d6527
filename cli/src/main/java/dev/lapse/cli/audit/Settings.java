package dev.lapse.cli.audit;

import picocli.CommandLine.Option;

/** What the user allows the audit to do, and how closely it looks. */
final class Settings {
    @Option(
            names = "--scan-primary",
            description = "Scan the primary too. Redis deletes the ghosts that the scan meets.")
    boolean scanPrimary;

    @Option(
            names = "--snapshot",
            description = "Stream a snapshot from each node, for ghosts by prefix and age. Redis forks to make one.")
    boolean snapshot;

    @Option(names = "--one-shard", description = "In a cluster, examine only the shard of the given node.")
    boolean oneShard;

    @Option(
            names = "--sample",
            paramLabel = "KEYS",
            description = "Scan only about this many keys of each database, and estimate from them.")
    long sampleKeys;

    @Option(names = "--rate", paramLabel = "KEYS", description = "Keys to scan a second. Default: ${DEFAULT-VALUE}.")
    int keysPerSecond = 100_000;

    @Option(
            names = "--depth",
            paramLabel = "N",
            description = "Colon-separated parts in a prefix. Default: ${DEFAULT-VALUE}.")
    int prefixDepth = 1;

    @Option(
            names = "--max-ghosts",
            paramLabel = "KEYS",
            description = "Lingering ghosts that still count as healthy. Default: ${DEFAULT-VALUE}.")
    long maxGhosts = 100;

    void validate() {
        if (keysPerSecond < 1 || prefixDepth < 1) {
            throw new IllegalArgumentException("--rate and --depth must be at least 1");
        }
        if (sampleKeys < 0 || maxGhosts < 0) {
            throw new IllegalArgumentException("--sample and --max-ghosts cannot be negative");
        }
    }
}
