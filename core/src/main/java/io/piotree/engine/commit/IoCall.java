package io.piotree.engine.commit;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Work on a store that has a result. */
public interface IoCall<T extends @Nullable Object> {
    T run() throws IOException;
}
