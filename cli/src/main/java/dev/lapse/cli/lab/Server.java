package dev.lapse.cli.lab;

import dev.lapse.Lapse;
import dev.lapse.cli.remote.Address;

/** A throwaway node, with the way to get rid of it afterwards. */
record Server(Address address, Runnable stop) {

    static Server embedded(String expiryMode) {
        Lapse lapse = Lapse.builder()
                .set("expiry-mode", expiryMode)
                .set("enable-debug-command", "local")
                .start();
        return new Server(Address.loopback(lapse.port()), lapse::close);
    }
}
