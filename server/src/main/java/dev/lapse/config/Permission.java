package dev.lapse.config;

/** Which connections may use a dangerous feature. */
public enum Permission {
    NO,
    YES,
    LOCAL
}
