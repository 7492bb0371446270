package io.piotree.engine.commit;

import java.io.IOException;

/** Work on a store that has a result. */
public interface IoCall<T> {
    T run() throws IOException;
}
