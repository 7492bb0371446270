package io.piotree.io.scratch;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.Direction;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
import io.piotree.io.IoBatch;
import io.piotree.sim.SimulatedDisk;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScratchDiskTest {
    private static final int BLOCK = 512;
    private static final int LONGEST = 300 << 10;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aFileBehavesAsIfItWereWrittenAndTheDiskBeneathIsNot(long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        byte[] original = new byte[200 << 10];
        random.nextBytes(original);
        SimulatedDisk base = new SimulatedDisk(seed, BLOCK, 4096);
        base.create("f", 0);
        base.replace("f", original.clone());
        ScratchDisk disk = new ScratchDisk(base.readOnly());
        byte[] model = original.clone();
        try (DiskFile direct = disk.open("f", Disk.Access.DIRECT);
                DiskFile buffered = disk.open("f", Disk.Access.MAPPED);
                AlignedBuffer buffer = new AlignedBuffer(LONGEST)) {
            for (int step = 0; step < 1000; step++) {
                int roll = random.nextInt(100);
                if (roll < 2) {
                    model = Arrays.copyOf(model, BLOCK * random.nextInt(1, model.length / BLOCK + 1));
                    direct.truncate(model.length);
                } else if (roll < 8) {
                    model = Arrays.copyOf(model, Math.max(model.length, BLOCK * random.nextInt(LONGEST / BLOCK)));
                    direct.grow(model.length);
                } else if (roll < 12) {
                    int at = random.nextInt(model.length);
                    byte[] bytes = new byte[random.nextInt(Math.min(70_000, model.length - at))];
                    random.nextBytes(bytes);
                    System.arraycopy(bytes, 0, model, at, bytes.length);
                    buffer.put(0, bytes);
                    buffered.write(at, buffer, 0, bytes.length);
                } else {
                    int at = BLOCK * random.nextInt(model.length / BLOCK);
                    byte[] read = new byte[BLOCK * random.nextInt(1, (model.length - at) / BLOCK + 1)];
                    IoBatch batch = new IoBatch(Direction.READ, buffer);
                    batch.add(at, 0, read.length);
                    direct.submit(batch).await();
                    buffer.get(0, read);
                    assertThat(Arrays.equals(read, 0, read.length, model, at, at + read.length))
                            .isTrue();
                }
                assertThat(buffered.size()).isEqualTo(model.length);
            }
        }
        assertThat(base.contents("f")).isEqualTo(original);
    }
}
