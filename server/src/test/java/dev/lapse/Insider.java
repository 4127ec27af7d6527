package dev.lapse;

import java.util.function.Consumer;

/** Lets the tests of other packages reach the node of a running server. */
public final class Insider {
    private Insider() {}

    public static void tell(ServerThread server, Consumer<Node> action) {
        server.tell(action);
    }
}
