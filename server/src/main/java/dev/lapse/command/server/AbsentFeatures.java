package dev.lapse.command.server;

import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.CommandTable;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Group;
import dev.lapse.resp.ErrorReply;

/**
 * The commands of cluster mode and of modules, which answer as in a Redis that has neither. Clients send them to learn
 * what kind of server they have reached, and ACL files name them.
 */
public final class AbsentFeatures {
    private static final String NO_CLUSTER = "Refused outside cluster mode.";
    private static final String NO_MODULES = "Refused: there are no modules.";
    private static final String CLUSTER_QUESTIONS =
            "countkeysinslot getkeysinslot info keyslot links myid myshardid nodes shards slots";
    public static final String CLUSTER_ADMINISTRATION = "addslots addslotsrange bumpepoch count-failure-reports"
            + " delslots delslotsrange failover flushslots forget meet replicas replicate reset saveconfig"
            + " set-config-epoch slaves";

    private AbsentFeatures() {}

    public static void declareCluster(CommandTable table) {
        Family connection = table.family(Group.CONNECTION);
        connection.add("asking", NO_CLUSTER, AbsentFeatures::refuseCluster).fast();
        connection
                .add(
                        "readonly",
                        "After CLIENT CAPA redirect, has a replica serve reads. Otherwise refused.",
                        call -> readFromReplica(call, true))
                .fast()
                .anyTime();
        connection
                .add("readwrite", "Undoes READONLY.", call -> readFromReplica(call, false))
                .fast()
                .anyTime();

        Family cluster = table.family(Group.SERVER).container("cluster", NO_CLUSTER);
        for (String name : CLUSTER_QUESTIONS.split(" ", -1)) {
            cluster.add(name, NO_CLUSTER, AbsentFeatures::refuseCluster)
                    .arity(-2)
                    .anyTime();
        }
        for (String name : CLUSTER_ADMINISTRATION.split(" ", -1)) {
            cluster.administers(name, NO_CLUSTER, AbsentFeatures::refuseCluster)
                    .arity(-2)
                    .anyTime();
        }

        SlotCommands.declare(table.family(Group.SERVER), cluster);
    }

    public static void declareModules(CommandTable table) {
        Family module = table.family(Group.SERVER).container("module", "Tells that there are no modules.");
        module.administers(
                "list", "Returns an empty list.", call -> call.reply().array(0));
        module.administers("load path", NO_MODULES, AbsentFeatures::refuseModule)
                .arity(-3);
        module.administers("loadex path", NO_MODULES, AbsentFeatures::refuseModule)
                .arity(-3);
        module.administers("unload name", NO_MODULES, AbsentFeatures::refuseModule);
    }

    /** Outside a cluster these mean something only to a client that is redirected. */
    private static void readFromReplica(Call call, boolean wanted) {
        if (!call.client().session().followsRedirects) {
            throw noCluster();
        }
        call.client().session().readsFromReplica = wanted;
        call.reply().ok();
    }

    static ErrorReply noCluster() {
        return new ErrorReply("ERR This instance has cluster support disabled");
    }

    private static void refuseCluster(Call call) {
        throw noCluster();
    }

    private static void refuseModule(Call call) {
        throw new ErrorReply("ERR MODULE command not allowed. Lapse has no modules.");
    }
}
