package dev.lapse.cli.cluster;

import picocli.CommandLine.Command;

/** {@code lapse cluster}. */
@Command(
        name = "cluster",
        header = "Shows a cluster, and adds or removes its shards.",
        description =
                "Any member will do to name its shard: the commands find the primary. Each can be run again after an interruption.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  lapse cluster status localhost:7001",
            "  lapse cluster add localhost:7001 localhost:7002",
            "  REDISCLI_AUTH=secret lapse cluster remove redis://admin@one:6379 two:6379",
            "",
            "Exit codes: 0 done, or every shard serves; 1 failed, or one does not serve;",
            "2 refused with nothing changed."
        },
        subcommands = {StatusCommand.class, AddCommand.class, RemoveCommand.class})
public final class ClusterCommand {}
