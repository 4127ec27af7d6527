package dev.lapse.config;

/** Whether a TLS client must show a certificate. */
public enum ClientCertificates {
    NO,
    YES,
    OPTIONAL
}
