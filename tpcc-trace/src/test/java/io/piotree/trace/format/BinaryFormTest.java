package io.piotree.trace.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.trace.Run;
import io.piotree.trace.Traces;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BinaryFormTest {
    private static final int FIRST_CHUNK = BinaryForm.MAGIC.length + 1;

    @TempDir
    Path temp;

    @Test
    void theLayoutDoesNotChange() throws IOException {
        byte[] file = binary(Traces.of("load|t|(1,a)||(2,3)", "rrange|t|>()|||5"));

        assertThat(HexFormat.of().formatHex(file, 0, FIRST_CHUNK)).isEqualTo("8950494f54524301");
        assertThat(HexFormat.of().formatHex(file, FIRST_CHUNK + 8, file.length))
                .isEqualTo("06017402" + "010000" + "030000"
                        + "0000010c" + "80000001" + "6100" + "000000020003"
                        + "050001" + "0102ff02" + "0000" + "05"
                        + "07");
    }

    @Test
    void aFileCutOrChangedAnywhereIsRefused() throws IOException {
        byte[] whole = binary(Traces.of("load|t|(1,a)||(0,1)", "search|t|(1)|||1"));
        for (int at = BinaryForm.MAGIC.length; at < whole.length; at++) {
            byte[] changed = whole.clone();
            changed[at] ^= 4;

            assertRefused(Arrays.copyOf(whole, at), ", operation 1: the binary trace ends early");
            assertRefused(changed, ", operation 1: the binary trace ");
        }
        assertRefused(Arrays.copyOf(whole, whole.length + 1), ", operation 3: the binary trace is damaged: it goes on");
    }

    @Test
    void aLostChunkIsNoticed() throws IOException {
        byte[] whole = binary(Traces.of(IntStream.range(0, 12_000)
                .mapToObj(i -> "load|t|(" + i + ",a)||(0,1)")
                .toArray(String[]::new)));
        int second = endOfChunk(whole, FIRST_CHUNK);
        int third = endOfChunk(whole, second);
        ByteBuffer spliced = ByteBuffer.allocate(whole.length - (third - second))
                .put(whole, 0, second)
                .put(whole, third, whole.length - third);

        Run.of("stats", Traces.write(temp, spliced.array())).assertRefused("a checksum is wrong");
        Run.of("stats", Traces.write(temp, Arrays.copyOf(whole, third))).assertRefused("the file is truncated");
        assertThat(Run.of("stats", Traces.write(temp, whole)).out()).contains("12,000");
    }

    @Test
    void aMismatchIsLocatedByItsNumber() throws IOException {
        Path trace = Traces.write(temp, binary(Traces.of("load|t|(1,a)||(0,1)", "search|t|(2)|||1")));

        assertThat(Run.replay(trace).err()).contains(trace + ", operation 2: search on 't' found 0");
    }

    private static int endOfChunk(byte[] file, int start) {
        return start + 2 * Integer.BYTES + ByteBuffer.wrap(file).getInt(start);
    }

    private static byte[] binary(String text) throws IOException {
        return TraceFuzzTest.rewritten(text.getBytes(UTF_8), true);
    }

    private void assertRefused(byte[] file, String message) throws IOException {
        Path trace = Traces.write(temp, file);
        Run.replay(trace).assertRefused(trace + message);
    }
}
