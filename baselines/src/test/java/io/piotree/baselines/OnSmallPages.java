package io.piotree.baselines;

import io.piotree.sim.SimulatedDisk;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a simulated file of 512-byte pages, in which a few thousand entries make a deep tree. */
abstract class OnSmallPages {
    static final int PAGE = 512;
    static final int MAX_ENTRY = PAGE / 4 - 32;

    final SimulatedDisk disk = new SimulatedDisk(1, PAGE, PAGE);
    PageFile file;

    @BeforeEach
    void openFile() throws IOException {
        file = new PageFile(disk, PAGE);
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
