package dev.lapse.cli.migrate;

/** A step cannot be completed. The message is a sentence for the operator. */
final class MigrationException extends RuntimeException {
    private static final long serialVersionUID = 1;

    MigrationException(String message) {
        super(message);
    }
}
