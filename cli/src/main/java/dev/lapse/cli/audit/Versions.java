package dev.lapse.cli.audit;

/** What a Redis version number implies about expired keys. */
final class Versions {
    private Versions() {}

    /** Replicas have hidden expired keys from reads since 3.2. */
    static boolean servesExpiredValues(String version) {
        return version.matches("([0-2]|3\\.[01])\\..*");
    }

    /** Older servers skip expired keys when they save. The change came during 4.0, so only 5.0 on is relied upon. */
    static boolean savesGhosts(String version) {
        return !version.matches("[0-4]\\..*");
    }
}
