import java.util.stream.Stream;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the named tests, and stops at the first that does not pass. Its first line of output says why. */
final class FirstFailure implements TestExecutionListener {
    /** Unlike 1, this cannot come from a JVM that did not get as far as the tests. */
    static final int FAILED = 10;

    private static final int SKIPPED = 11;

    public static void main(String[] tests) {
        // JUnit lets an OutOfMemoryError through, and its timer would then keep the JVM alive.
        Thread.currentThread().setUncaughtExceptionHandler((thread, thrown) -> {
            System.out.println(thrown);
            Runtime.getRuntime().halt(1);
        });
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .selectors(Stream.of(tests).map(FirstFailure::select).toList())
                .configurationParameter("jqwik.reporting.onlyfailures", "true");
        LauncherFactory.create().execute(request.build(), new FirstFailure());
        System.exit(0);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        result.getThrowable().ifPresent(thrown -> {
            Throwable cause = thrown;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            System.out.println(cause.toString().replaceAll("\\s+", " "));
            System.out.println("in " + test.getUniqueId());
            thrown.printStackTrace(System.out);
            System.exit(result.getStatus() == TestExecutionResult.Status.FAILED ? FAILED : SKIPPED);
        });
    }

    private static DiscoverySelector select(String test) {
        String[] parts = test.split("#");
        Class<?> type = ReflectionSupport.tryToLoadClass("io.piotree." + parts[0])
                .getOrThrow(IllegalArgumentException::new);
        if (parts.length == 1) {
            return DiscoverySelectors.selectClass(type);
        }
        return Stream.of(type.getDeclaredMethods())
                .filter(method -> method.getName().equals(parts[1]))
                .map(method -> DiscoverySelectors.selectMethod(type, method))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no test " + test));
    }
}
