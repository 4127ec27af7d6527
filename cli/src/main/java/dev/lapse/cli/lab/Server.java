package dev.lapse.cli.lab;

import dev.lapse.Lapse;
import dev.lapse.cli.remote.Address;

/** A throwaway node, with the way to get rid of it afterwards. */
record Server(Address address, Runnable stop) {

    static Server embedded(Lapse.Mode mode) {
        Lapse lapse =
                Lapse.builder().mode(mode).set("enable-debug-command", "local").start();
        return new Server(Address.loopback(lapse.port()), lapse::close);
    }
}
