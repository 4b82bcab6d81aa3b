package dev.podpool.operator.parts;

import dev.podpool.operator.plan.SecretData;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.util.Base64;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.util.OpenSSHPrivateKeyUtil;
import org.bouncycastle.crypto.util.OpenSSHPublicKeyUtil;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/** Makes the executors' key pair, in the forms that {@code ssh-keygen} writes. */
final class SshKeys {
    private SshKeys() {}

    static SecretData addNew(SecretData secret) {
        var key = new Ed25519PrivateKeyParameters(new SecureRandom());
        var pem = new StringWriter();
        try (var writer = new PemWriter(pem)) {
            writer.writeObject(new PemObject("OPENSSH PRIVATE KEY", OpenSSHPrivateKeyUtil.encodePrivateKey(key)));
            writer.flush();
            byte[] open = OpenSSHPublicKeyUtil.encodePublicKey(key.generatePublicKey());
            return secret.with("sshkey", pem.toString())
                    .with("sshkey.pub", "ssh-ed25519 " + Base64.getEncoder().encodeToString(open) + " zuul\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
