package dev.lapse.config;

/** A refused setting, file or argument. The message is one line that names the cause and holds no password. */
public final class ConfigException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ConfigException(String message) {
        super(message);
    }

    public ConfigException(String message, Throwable cause) {
        super(message, cause);
    }

    /** In the words of a failed {@code CONFIG SET}. */
    public static ConfigException setFailed(String name, String cause) {
        return new ConfigException("CONFIG SET failed (possibly related to argument '" + name + "') - " + cause);
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
