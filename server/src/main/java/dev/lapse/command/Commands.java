package dev.lapse.command;

import dev.lapse.command.bits.BitmapCommands;
import dev.lapse.command.bits.HyperLogLogCommands;
import dev.lapse.command.client.ClientCommands;
import dev.lapse.command.geo.GeoCommands;
import dev.lapse.command.hash.HashCommands;
import dev.lapse.command.insight.CommandCommands;
import dev.lapse.command.insight.CommandLogs;
import dev.lapse.command.insight.InfoCommands;
import dev.lapse.command.insight.LatencyMonitor;
import dev.lapse.command.insight.MemoryCommands;
import dev.lapse.command.insight.Monitors;
import dev.lapse.command.keys.DatabaseCommands;
import dev.lapse.command.keys.DumpCommands;
import dev.lapse.command.keys.ExpireCommands;
import dev.lapse.command.keys.KeyCommands;
import dev.lapse.command.keys.MigrateCommand;
import dev.lapse.command.list.ListCommands;
import dev.lapse.command.server.AbsentFeatures;
import dev.lapse.command.server.ConnectionCommands;
import dev.lapse.command.server.DebugCommands;
import dev.lapse.command.server.PubSubCommands;
import dev.lapse.command.server.TransactionCommands;
import dev.lapse.command.set.SetCommands;
import dev.lapse.command.sort.SortCommand;
import dev.lapse.command.stream.ExpiryFeed;
import dev.lapse.command.stream.StreamCommands;
import dev.lapse.command.string.CounterCommands;
import dev.lapse.command.string.LcsCommand;
import dev.lapse.command.string.SetStringCommands;
import dev.lapse.command.string.StringCommands;
import dev.lapse.command.zset.SortedSetCommands;
import dev.lapse.config.QuorumSettings;
import dev.lapse.engine.Engine;
import dev.lapse.engine.table.CommandTable;

/** Fills the command table with the families in the packages below. */
public final class Commands {
    private Commands() {}

    public static void install(Engine engine) {
        CommandTable table = engine.commands();
        StringCommands.declare(table);
        SetStringCommands.declare(table);
        CounterCommands.declare(table);
        LcsCommand.declare(table);

        HashCommands.declare(table);
        SetCommands.declare(table);
        SortCommand.declare(table);
        ListCommands.declare(table);
        SortedSetCommands.declare(table);
        GeoCommands.declare(table);
        BitmapCommands.declare(table);
        HyperLogLogCommands.declare(table);
        StreamCommands.declare(table);
        ExpiryFeed.install(engine);

        KeyCommands.declare(table);
        ExpireCommands.declare(table);
        DumpCommands.declare(table);
        MigrateCommand.install(engine);
        DatabaseCommands.declare(table);

        ConnectionCommands.declare(table);
        TransactionCommands.declare(table);
        PubSubCommands.install(engine);
        InfoCommands.install(engine);
        ClientCommands.install(engine);
        CommandCommands.declare(table);
        MemoryCommands.install(engine);
        Monitors.install(engine);
        CommandLogs.install(engine);
        LatencyMonitor.install(engine);
        DebugCommands.declare(table);
        AbsentFeatures.declareModules(table);
        if (!engine.config().get(QuorumSettings.CLUSTER_ENABLED)) {
            AbsentFeatures.declareCluster(table);
        }
    }
}
