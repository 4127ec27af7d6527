package dev.lapse.cli.migrate;

import dev.lapse.cli.remote.Info;
import dev.lapse.cli.remote.Wire;
import dev.lapse.cli.remote.WireException;
import dev.lapse.host.Endpoint;
import java.util.ArrayList;
import java.util.List;

/** Whether the Sentinels are fit to announce a new primary, and could choose no other. */
record SentinelChecks(List<Sentinel> members, Server from, Facts origin, Facts target, Plan plan) {
    void run() {
        for (Sentinel member : members) {
            if (!member.group().equals(members.get(0).group())) {
                plan.problem("The Sentinels watch %s under different names.", origin.name());
            }
            if (member.server().info().number("sentinel_tilt") == 1) {
                plan.problem("The Sentinel %s is in TILT mode, which lasts 30 seconds.", member.server());
            }
            if (!member.primary().isWell()) {
                plan.problem(
                        "The Sentinel %s sees the primary as %s.",
                        member.server(), member.primary().text("flags"));
            }
        }
        if (!members.isEmpty()) {
            checkGroup(members.get(0));
            checkPriorities();
        }
    }

    private void checkGroup(Sentinel member) {
        try {
            member.server().call("SENTINEL", "CKQUORUM", member.group());
        } catch (WireException e) {
            plan.problem("The Sentinels could not agree on a failover: %s.", e.getMessage());
        }
        Object verdict = member.server()
                .attempt("ACL", "DRYRUN", Rights.userOf(member.server()), "SENTINEL", "FAILOVER", member.group())
                .orElse("OK");
        if (!Wire.text(verdict).equals("OK")) {
            plan.problem("The Sentinel %s would refuse its part: %s.", member.server(), Wire.text(verdict));
        }
    }

    private void checkPriorities() {
        List<Sentinel.Peer> shown = members.get(0).replicas();
        List<Endpoint> rivals = new ArrayList<>();
        shown.stream()
                .filter(replica -> replica.isFirstChoice() && !replica.is(target))
                .forEach(replica -> rivals.add(replica.address()));
        // Sentinel does not show a replica that has replica-announced no, but may promote it all the same.
        Listing.endpoints(origin.info())
                .filter(listed -> listed.port() != 0)
                .filter(listed ->
                        shown.stream().noneMatch(replica -> replica.address().equals(listed)))
                .filter(this::isRival)
                .forEach(rivals::add);
        for (Endpoint rival : rivals) {
            plan.problem(
                    "%s has replica-priority 1, so Sentinel might promote it in place of %s. Give it 2 or more.",
                    rival, target.name());
        }
        if (origin.number("replica-priority") == 0) {
            plan.note("%s has replica-priority 0, so Sentinel will never promote it again.", origin.name());
        }
    }

    private boolean isRival(Endpoint listed) {
        try (Server replica = new Server(from.address().at(listed.host(), listed.port()))) {
            Info info = replica.info();
            return info.text("slave_priority").equals(Sentinels.FIRST_CHOICE)
                    && !info.text("run_id").equals(target.info().text("run_id"));
        } catch (WireException e) {
            plan.note("The replica %s cannot be asked. See that its replica-priority is not 1.", listed);
            return false;
        }
    }
}
