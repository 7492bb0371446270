package io.piotree.chronicle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.piotree.Codec;
import java.util.Arrays;
import java.util.HexFormat;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesMarshallable;
import net.openhft.chronicle.bytes.BytesOut;
import org.junit.jupiter.api.Test;

class MarshallableCodecTest {
    static {
        System.setProperty("chronicle.analytics.disable", "true");
        System.setProperty("chronicle.announcer.disable", "true");
    }

    private final Codec<Trade> codec = new MarshallableCodec<>(Trade::new);

    static final class Trade implements BytesMarshallable {
        long price;
        String symbol;
        int quantity;

        @Override
        public void writeMarshallable(BytesOut<?> out) {
            out.writeLong(price).writeUtf8(symbol).writeInt(quantity);
        }

        @Override
        public void readMarshallable(BytesIn<?> in) {
            price = in.readLong();
            symbol = in.readUtf8();
            quantity = in.readInt();
        }
    }

    @Test
    void itStoresJustWhatTheObjectWrites() {
        byte[] stored = HexFormat.of().parseHex("0201000000000000" + "026162" + "07000000");
        assertThat(codec.encode(trade("ab"))).isEqualTo(stored);
        assertThat(codec.decode(stored)).usingRecursiveComparison().isEqualTo(trade("ab"));
    }

    @Test
    void anObjectMayOutgrowTheFirstBuffer() {
        Trade large = trade("€".repeat(1 << 20));
        assertThat(codec.decode(codec.encode(large))).usingRecursiveComparison().isEqualTo(large);
    }

    @Test
    void tooFewBytesOrTooManyAreRefused() {
        byte[] stored = codec.encode(trade("ab"));
        for (int length = 0; length < stored.length + 3; length++) {
            byte[] other = Arrays.copyOf(stored, length);
            if (length != stored.length) {
                assertThatIllegalArgumentException()
                        .as("%d bytes", length)
                        .isThrownBy(() -> codec.decode(other))
                        .withMessageContaining("Trade cannot be read from these " + length + " bytes");
            }
        }
    }

    @Test
    void aClassCanTellThatItsNewestFieldIsAbsent() {
        Codec<Noted> newer = new MarshallableCodec<>(Noted::new);
        assertThat(newer.decode(codec.encode(trade("ab"))).note).isEqualTo("none");
    }

    static final class Noted implements BytesMarshallable {
        String note;

        @Override
        public void readMarshallable(BytesIn<?> in) {
            new Trade().readMarshallable(in);
            note = in.readRemaining() > 0 ? in.readUtf8() : "none";
        }
    }

    private static Trade trade(String symbol) {
        Trade trade = new Trade();
        trade.price = 258;
        trade.symbol = symbol;
        trade.quantity = 7;
        return trade;
    }
}
