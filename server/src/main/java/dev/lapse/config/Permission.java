package dev.lapse.config;

/** Which connections may use a dangerous feature. */
public enum Permission {
    NO,
    YES,
    LOCAL;

    public boolean allows(boolean localConnection) {
        return this == YES || (this == LOCAL && localConnection);
    }
}
