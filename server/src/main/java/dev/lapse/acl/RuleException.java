package dev.lapse.acl;

/** A rule that cannot be applied. Its message quotes no password. */
final class RuleException extends RuntimeException {
    private static final long serialVersionUID = 1;

    RuleException(String message) {
        super(message, null, false, false);
    }

    static RuleException syntax() {
        return new RuleException("Syntax error");
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
