package io.piotree.baselines;

import io.piotree.IoBackend;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a file of 512-byte pages, in which a few thousand entries make a deep tree. */
abstract class OnSmallPages {
    static final int PAGE = 512;
    static final int MAX_ENTRY = PAGE / 4 - 32;

    PageFile file;

    @BeforeEach
    void openFile(@TempDir Path directory) {
        file = new PageFile(directory, IoBackend.AUTO, PAGE);
    }

    @AfterEach
    void closeFile() {
        file.close();
    }

    IoCounts cost(Runnable work) {
        IoCounts before = file.counts();
        work.run();
        return file.counts().since(before);
    }
}
