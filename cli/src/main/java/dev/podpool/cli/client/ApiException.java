package dev.podpool.cli.client;

import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** The server refused a call, or did not answer. */
public final class ApiException extends RuntimeException {
    public static final int NO_ANSWER = 0;

    private static final long serialVersionUID = 1;

    private final int status;

    public ApiException(int status, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.status = status;
    }

    public int status() {
        return status;
    }

    /** Whether the same call may work once the server, or a proxy in front of it, is back. */
    public boolean passing() {
        return status == NO_ANSWER || (status >= 502 && status <= 504);
    }

    /** Whether the address or the trust is wrong, which no waiting cures. */
    boolean misconfigured() {
        return getCause() instanceof UnknownHostException
                || (getCause() instanceof SSLHandshakeException tls && tls.getCause() instanceof CertificateException);
    }

    boolean neverArrived() {
        return getCause() instanceof ConnectException
                || getCause() instanceof UnknownHostException
                || getCause() instanceof SSLHandshakeException;
    }
}
