package dev.lapse.cli.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest {
    @ParameterizedTest
    @CsvSource({
        "redis://cache,                     ,    cache:6379,   ,    ",
        "redis://my_cache:7000/3,           env, my_cache:7000,,    env",
        "redis://[::1]:7000,                ,    [::1]:7000,   ,    ",
        "redis://secret@cache,              ,    cache:6379,   ,    secret",
        "redis://ops@cache,                 env, cache:6379,   ops, env",
        "redis://ops:a+b%2F@c:d@cache:1,    env, cache:1,      ops, a+b/@c:d",
    })
    void readsAUri(String uri, String environment, String shown, String user, String password) {
        Address address = Address.parse(uri, environment, new Access());
        assertThat(address).hasToString(shown);
        assertThat(address.user()).isEqualTo(user);
        assertThat(address.password()).isEqualTo(password);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "http://:secret@cache",
                ":secret@cache",
                "redis://:secret@",
                "redis://:secret%zz@cache",
                "redis://:secret@cache:70000"
            })
    void refusesABadUriWithoutQuotingIt(String uri) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Address.parse(uri, null, new Access()))
                .withMessageNotContaining("secret")
                .withNoCause();
    }
}
