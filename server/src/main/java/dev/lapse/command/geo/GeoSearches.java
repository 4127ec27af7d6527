package dev.lapse.command.geo;

import dev.lapse.command.Options;
import dev.lapse.engine.dispatch.Call;
import dev.lapse.engine.table.Family;
import dev.lapse.engine.table.Flag;
import dev.lapse.engine.table.KeySpec;
import dev.lapse.engine.table.KeyUse;
import dev.lapse.resp.Request;
import java.util.function.Consumer;

/** {@code GEOSEARCH}, and the older {@code GEORADIUS} family whose centre and radius have fixed places. */
final class GeoSearches {
    private static final String LIMITS = " [ASC|DESC] [COUNT count [ANY]]";
    private static final String DETAILS = LIMITS + " [WITHCOORD] [WITHDIST] [WITHHASH]";
    private static final int RADIUS_OPTIONS_AT = 6;
    private static final int BY_MEMBER_OPTIONS_AT = 5;

    private GeoSearches() {}

    static void declare(Family family) {
        String area = " <<FROMMEMBER member | FROMLONLAT longitude latitude>"
                + " <BYRADIUS radius M|KM|FT|MI | BYBOX width height M|KM|FT|MI>"
                + " | BYPOLYGON count longitude latitude [longitude latitude ...]>";
        family.reads(
                        "geosearch key" + area + DETAILS,
                        "Finds the members in a circle, a box or a polygon.",
                        call -> search(call, false))
                .arity(-7)
                .key(KeyUse.READ);
        family.writes(
                        "geosearchstore destination source" + area + LIMITS + " [STOREDIST]",
                        "Stores the members in a circle, a box or a polygon.",
                        call -> search(call, true))
                .arity(-8)
                .key(1, KeyUse.OVERWRITE)
                .key(2, KeyUse.READ);
        declareRadius(family, "georadius", "longitude latitude", "a position", RADIUS_OPTIONS_AT);
        declareRadius(family, "georadiusbymember", "member", "a member", BY_MEMBER_OPTIONS_AT);
    }

    private static void declareRadius(Family family, String name, String centre, String noun, int optionsAt) {
        Consumer<Call> handler = call -> searchRadius(call, optionsAt);
        String arguments = " key " + centre + " radius M|KM|FT|MI" + DETAILS;
        family.reads(name + "_ro" + arguments, "Finds the members near " + noun + ".", handler)
                .key(KeyUse.READ);
        family.writes(
                        name + arguments + " [STORE key | STOREDIST key]",
                        "Finds or stores the members near " + noun + ".",
                        handler)
                .key(KeyUse.READ)
                .keys((request, visitor) -> findDestinations(request, optionsAt, visitor));
    }

    private static void findDestinations(Request request, int optionsAt, KeySpec.Visitor visitor) {
        for (int at = optionsAt; at + 1 < request.count(); at++) {
            if (request.word(at).is("STORE") || request.word(at).is("STOREDIST")) {
                visitor.key(++at, KeyUse.OVERWRITE);
            }
        }
    }

    private static void searchRadius(Call call, int optionsAt) {
        Area area = new Area(call, new Options(call, 1));
        if (optionsAt == RADIUS_OPTIONS_AT) {
            area.readCentre();
            area.readCircle();
        } else if (area.hasMembers()) {
            area.readCentralMember();
            area.readCircle();
        }
        boolean mayStore = call.command().has(Flag.WRITE);
        Output output = new Output(call);
        for (Options words = new Options(call, optionsAt); words.hasMore(); ) {
            if (mayStore && words.take("STORE")) {
                output.storeIn(call.arg(words.value()), false);
            } else if (mayStore && words.take("STOREDIST")) {
                output.storeIn(call.arg(words.value()), true);
            } else {
                output.takeOption(words);
            }
        }
        output.refuseDetailsWhenStoring("STORE option in GEORADIUS");
        output.deliver(area, "georadiusstore");
    }

    private static void search(Call call, boolean stores) {
        Options words = new Options(call, stores ? 2 : 1);
        Area area = new Area(call, words);
        Output output = new Output(call);
        if (stores) {
            output.storeIn(call.key(), false);
        }
        while (words.hasMore()) {
            if (stores && words.take("STOREDIST")) {
                output.storeIn(call.key(), true);
            } else if (!area.takeOption()) {
                output.takeOption(words);
            }
        }
        output.refuseDetailsWhenStoring("GEOSEARCHSTORE");
        area.requireComplete();
        output.deliver(area, "geosearchstore");
    }
}
