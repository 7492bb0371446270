package io.piotree.compress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import io.piotree.fuzz.FuzzTarget;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.DataFormatException;

/** The decoder in Java. Where the library accepts a frame too, they must agree on what it holds. */
class FrameFuzzTest extends FuzzTarget {
    private static final int MOST = 4096;

    FrameFuzzTest() {
        super(DataFormatException.class);
    }

    @Override
    protected List<byte[]> seeds() {
        return List.of(frameOf(3), frameOf(60));
    }

    @Override
    protected Map<String, byte[]> forbidden() {
        byte[] foreign = frameOf(3);
        foreign[0]++;
        return Map.of("no Zstandard frame", foreign, "out of bounds", frameOf(400));
    }

    @Override
    protected void decode(byte[] frame) throws DataFormatException {
        byte[] ours = new byte[MOST];
        int length = FrameDecoder.inflate(frame, frame.length, ours);
        byte[] theirs = new byte[MOST];
        try {
            assertThat(Arrays.copyOf(theirs, NativeZstd.inflate(frame, frame.length, theirs)))
                    .isEqualTo(Arrays.copyOf(ours, length));
        } catch (DataFormatException stricter) {
            assertThat(length).isBetween(0, MOST);
        }
    }

    private static byte[] frameOf(int documents) {
        String text = IntStream.range(0, documents)
                .mapToObj(i -> "{\"id\":" + i * 7919 + ",\"open\":true}")
                .collect(Collectors.joining());
        return Zstd.compress(text.getBytes(UTF_8), 1);
    }
}
