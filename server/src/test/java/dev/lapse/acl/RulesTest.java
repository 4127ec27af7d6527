package dev.lapse.acl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lapse.testing.NodeTest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RulesTest extends NodeTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            +get ~a:*                       ; GET a:1           ; OK
            +get ~a:*                       ; GET b:1           ; access the 'b:1' key
            +get ~a:*                       ; SET a:1 x         ; run the 'set' command
            +@all -@write +set ~*           ; SET a x           ; OK
            +@all +set -@write ~*           ; SET a x           ; run the 'set' command
            +config -config|set             ; CONFIG GET port   ; OK
            +config -config|set             ; CONFIG SET port 1 ; run the 'config|set' command
            +acl|whoami -acl                ; ACL WHOAMI        ; run the 'acl|whoami' command
            +select|0                       ; SELECT 0          ; OK
            +select|0                       ; SELECT 1          ; run the 'select' command
            +select|0 -@connection          ; SELECT 0          ; run the 'select' command
            -module +cluster|bumpepoch +debug|x ; DEBUG HELP    ; run the 'debug|help' command
            -@all                           ; AUTH x            ; OK
            +@all %W~a                      ; SET a x           ; OK
            +@all %W~a                      ; SET a x GET       ; access the 'a' key
            +@all %W~a                      ; STRLEN a          ; OK
            +@all %R~a %W~b                 ; COPY a b          ; OK
            +@all %R~a %W~b                 ; COPY b a          ; access the 'b' key
            +@all %R~a %W~a                 ; INCR a            ; OK
            (+@all %R~a) (+@all %W~a)       ; INCR a            ; access the 'a' key
            (+mget ~a) (+mget ~a ~b) (+get) ; MGET a b c        ; access the 'c' key
            +@all &news.*                   ; PUBLISH news.1 x  ; OK
            +@all &news.*                   ; SUBSCRIBE news. b ; access the 'b' channel
            +@all &news.*                   ; PSUBSCRIBE news.* ; OK
            +@all &news.?                   ; PSUBSCRIBE news.* ; access the 'news.*' channel
            +@all &a                        ; SPUBLISH a x      ; OK
            +@all ~* &* reset               ; GET a             ; run the 'get' command
            """)
    void decidesARequest(String rules, String request, String verdict) {
        client.run("ACL SETUSER u " + rules);
        client.expect(
                "ACL DRYRUN u " + request, verdict.equals("OK") ? "OK" : "User u has no permissions to " + verdict);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            ''                                   ; off sanitize-payload resetchannels -@all
            ON nopass allkeys &a &* allcommands  ; on nopass sanitize-payload ~* &* +@all
            +config|get +GET -config +@Hash -get ; off sanitize-payload resetchannels -@all -config +@hash -get
            ~a %R~* %W~*                         ; off sanitize-payload ~* resetchannels -@all
            %r~a ( +get ~b )                     ; off sanitize-payload %R~a resetchannels -@all (~b resetchannels -@all +get)
            >x >abc <x                           ; off sanitize-payload #ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad resetchannels -@all
            """)
    void describesAUserInRulesThatRebuildIt(String rules, String description) {
        client.run("ACL SETUSER u " + rules, "ACL SETUSER v " + description);
        assertThat((List<?>) client.call("ACL LIST"))
                .map(Object::toString)
                .endsWith("user u " + description, "user v " + description);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            +nosuch          ; Error in ACL SETUSER modifier '+nosuch': Unknown command or category name in ACL
            +config|get|port ; Error in ACL SETUSER modifier '+config|get|port': Allowing first-arg of a subcommand
            ~* ~a            ; Error in ACL SETUSER modifier '~a': Adding a pattern after the * pattern
            %R               ; Error in ACL SETUSER modifier '%R': Syntax error
            "+select|a b"    ; Error in ACL SETUSER modifier '+select|a b': Syntax error
            "(~a) +get)"     ; Error in ACL SETUSER modifier '(~a) +get)': Syntax error
            (+get            ; Unmatched parenthesis in acl selector starting at '(+get'.
            <hunter2         ; Error in ACL SETUSER modifier '(redacted)': The password you are trying to remove
            "#hunter2"       ; Error in ACL SETUSER modifier '(redacted)': The password hash must be exactly 64
            allthings        ; Error in ACL SETUSER modifier 'allthings': Syntax error
            >my hunter2      ; Error in ACL SETUSER modifier '(redacted)': Syntax error
            >hunter2 db=x    ; Error in ACL SETUSER modifier 'db=x': Syntax error
            on>hunter2       ; Error in ACL SETUSER modifier '(redacted)': Syntax error
            db=1,            ; Error in ACL SETUSER modifier 'db=1,': Syntax error
            db=-1            ; Error in ACL SETUSER modifier 'db=-1': The provided database ID is out of range
            -arsett          ; Error in ACL SETUSER modifier '-arsett': Unknown command
            (+get >hunter2)  ; Error in ACL SETUSER modifier '(+get (redacted))': Syntax error
            """)
    void aBadRuleChangesNothingAndEchoesNoPassword(String rules, String error) {
        client.run("ACL SETUSER u");
        Object before = client.call("ACL LIST");
        client.expectError("ACL SETUSER u on +set " + rules, "ERR " + error);
        client.expect("ACL LIST", before);
    }

    @Test
    void reportsAUser() {
        client.run("ACL SETUSER u on nopass %R~a &b +get (+set ~c)");
        List<?> selector = List.of("commands", "-@all +set", "keys", "~c", "channels", "");
        client.expect(
                "ACL GETUSER u",
                List.of(
                        "flags",
                        List.of("on", "nopass", "sanitize-payload"),
                        "passwords",
                        List.of(),
                        "commands",
                        "-@all +get",
                        "keys",
                        "%R~a",
                        "channels",
                        "&b",
                        "selectors",
                        List.of(selector)));
    }

    @Test
    void makesUpPasswordsOfTheLengthAskedFor() {
        assertThat((String) client.call("ACL GENPASS"))
                .matches("[0-9a-f]{64}")
                .isNotEqualTo(client.call("ACL GENPASS"));
        assertThat((String) client.call("ACL GENPASS 9")).hasSize(3);
        client.expectError("ACL GENPASS 4097", "ERR ACL GENPASS argument must be");
    }
}
