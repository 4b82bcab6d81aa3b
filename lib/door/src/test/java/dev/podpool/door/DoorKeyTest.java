package dev.podpool.door;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.podpool.client.Credential;
import dev.podpool.client.SealingKey;
import dev.podpool.events.SealedCredential;
import org.junit.jupiter.api.Test;

class DoorKeyTest {
    private static final Credential CREDENTIAL = new Credential("https://api.example", null, false, "s3cret");

    private final SealingKey installation = SealingKey.generate();
    private final DoorKey key = new DoorKey(installation, "zuul");
    private final SealedCredential sealed = new SealedCredential(CREDENTIAL.sealTo(key.publicKey()), null);

    @Test
    void anotherReplicaDerivesTheSameKey() {
        assertThat(new DoorKey(SealingKey.parse(installation.privateKey()), "zuul").open(sealed))
                .isEqualTo(CREDENTIAL);
    }

    @Test
    void neitherTheHttpApisKeyNorAnotherDoorsOpensItsCredentials() {
        assertThatIllegalArgumentException().isThrownBy(() -> installation.open(sealed));
        assertThatIllegalArgumentException().isThrownBy(() -> new DoorKey(installation, "runners").open(sealed));
        assertThatIllegalArgumentException().isThrownBy(() -> new DoorKey(SealingKey.generate(), "zuul").open(sealed));
    }

    @Test
    void whatTheFirstReleaseSealedStillOpens() {
        assertThat(key.open(new SealedCredential(CREDENTIAL.sealTo(installation.publicKey()), null)))
                .isEqualTo(CREDENTIAL);
    }
}
