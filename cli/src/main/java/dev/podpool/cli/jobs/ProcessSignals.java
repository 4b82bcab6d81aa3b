package dev.podpool.cli.jobs;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.IntConsumer;

/** Catches signals. Every JDK has the class for this, but javac warns of it by name, and that cannot be suppressed. */
final class ProcessSignals {
    private ProcessSignals() {}

    /**
     * Returns what undoes it.
     *
     * @param action gets the signal's number, on a thread of its own
     */
    static Runnable handle(String name, IntConsumer action) {
        try {
            Class<?> signalType = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            Method handle = signalType.getMethod("handle", signalType, handlerType);
            Object signal = signalType.getConstructor(String.class).newInstance(name);
            int number = (int) signalType.getMethod("getNumber").invoke(signal);
            InvocationHandler call = (proxy, method, arguments) -> {
                action.accept(number);
                return name;
            };
            Object before = handle.invoke(
                    null,
                    signal,
                    Proxy.newProxyInstance(ProcessSignals.class.getClassLoader(), new Class<?>[] {handlerType}, call));
            return () -> {
                try {
                    handle.invoke(null, signal, before);
                } catch (ReflectiveOperationException e) {
                    throw cannot(name, e);
                }
            };
        } catch (ReflectiveOperationException e) {
            throw cannot(name, e);
        }
    }

    private static IllegalStateException cannot(String name, Exception cause) {
        return new IllegalStateException("this Java cannot catch SIG" + name, cause);
    }
}
