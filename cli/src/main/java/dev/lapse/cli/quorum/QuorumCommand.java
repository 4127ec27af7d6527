package dev.lapse.cli.quorum;

import picocli.CommandLine.Command;

/** {@code lapse quorum}. */
@Command(
        name = "quorum",
        header = "Shows a quorum, and changes its members or its primary.",
        description =
                "Any member will do as MEMBER: the commands find the primary. Each can be run again after an interruption.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  lapse quorum status localhost:7001",
            "  lapse quorum add localhost:7001 localhost:7004",
            "  REDISCLI_AUTH=secret lapse quorum handover redis://admin@one:6379",
            "",
            "Exit codes: 0 done, or the quorum serves; 1 failed, or it does not serve;",
            "2 refused with nothing changed."
        },
        subcommands = {
            StatusCommand.class,
            AddCommand.class,
            RemoveCommand.class,
            HandoverCommand.class,
            RecoverCommand.class
        })
public final class QuorumCommand {}
