package io.piotree.baselines.flash.chip;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChipTest {
    private static final int PAGE = 64;

    @Test
    void aPageReadsAsProgrammedAndErasedElsewhere() {
        Chip chip = chip(Programming.SECTORS);
        chip.program(1, 2, 10, new byte[] {9, 1, 2, 9}, 1, 2);
        byte[] expected = filled(0xFF);
        expected[10] = 1;
        expected[11] = 2;
        assertThat(read(chip, 1, 2)).isEqualTo(expected);
        assertThat(read(chip, 1, 1)).isEqualTo(filled(0xFF));
        assertThat(read(chip, 0, 2)).isEqualTo(filled(0xFF));
    }

    @ParameterizedTest
    @EnumSource
    void aZeroBecomesAOneOnlyByAnErase(Programming programming) {
        Chip chip = chip(programming);
        program(chip, 0, 0x0F);
        assertRefused(chip, 0, 0x1F, "erase");
        chip.erase(0);
        assertThat(read(chip, 0, 0)).isEqualTo(filled(0xFF));
        chip.program(0, 0, 0, new byte[] {0x1F}, 0, 1);
        assertThat(read(chip, 0, 0)).startsWith(0x1F, 0xFF);
    }

    @ParameterizedTest
    @EnumSource
    void aSkippedPageEvaporatesUntilTheErase(Programming programming) {
        Chip chip = chip(programming);
        program(chip, 0, 0);
        program(chip, 3, 0);
        assertRefused(chip, 1, 0, "out of order: page 3");
        chip.erase(0);
        program(chip, 1, 0);
        assertThat(chip.nextPage(0)).isEqualTo(2);
    }

    @Test
    void aChipWithoutPartialProgrammingRefusesEvenToClearBits() {
        Chip chip = chip(Programming.ONCE);
        program(chip, 0, 0x0F);
        assertRefused(chip, 0, 0x07, "must be erased");
    }

    @Test
    void aPageTakesFourSectorsAndNoneOnceALaterPageIsProgrammed() {
        Chip chip = chip(Programming.SECTORS);
        for (int sector = 0; sector < 4; sector++) {
            chip.program(0, 0, 16 * sector, filled(sector), 0, 16);
        }
        assertThat(read(chip, 0, 0)).startsWith(0).contains(1, 2).endsWith(3);
        assertRefused(chip, 0, 0, "4 partial programs");
        program(chip, 1, 0x0F);
        program(chip, 2, 0x0F);
        assertRefused(chip, 1, 0, "out of order");
    }

    @Test
    void aWriteOnceChipClearsBitsOfAnyProgrammedPage() {
        Chip chip = chip(Programming.BITS);
        program(chip, 0, 0xFF);
        program(chip, 1, 0);
        for (int bits = 0x7F; bits > 0; bits >>= 1) {
            program(chip, 0, bits);
            assertThat(read(chip, 0, 0)).isEqualTo(filled(bits));
        }
    }

    @Test
    void itCountsOperationsWearAndTime() {
        Chip chip = chip(Programming.ONCE);
        program(chip, 0, 1);
        ChipCounts before = chip.counts();
        program(chip, 1, 1);
        program(chip, 2, 1);
        read(chip, 0, 0);
        chip.erase(0);
        chip.erase(1);
        chip.erase(1);
        assertThat(chip.counts().since(before)).isEqualTo(new ChipCounts(1, 2, 3));
        assertThat(chip.counts().micros()).isEqualTo(80 + 3 * 200 + 3 * 1500);
        assertThat(IntStream.range(0, 3).map(chip::wear)).containsExactly(1, 2, 0);
    }

    @Test
    void badAddressesAndGeometriesAreRefused() {
        Chip chip = chip(Programming.BITS);
        assertThatThrownBy(() -> chip.erase(3)).hasMessageContaining("block 3");
        assertThatThrownBy(() -> program(chip, 4, 0)).hasMessageContaining("no page 4");
        assertThatThrownBy(() -> chip.program(0, 0, 1, filled(0), 0, PAGE))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> new ChipSpec(0, 4, 64, Programming.ONCE)).hasMessageContaining("blocks must");
        assertThatThrownBy(() -> new ChipSpec(1, 0, 64, Programming.ONCE)).hasMessageContaining("pagesPerBlock must");
        assertThatThrownBy(() -> new ChipSpec(1, 4, 100, Programming.ONCE)).hasMessageContaining("pageBytes must");
    }

    private static void assertRefused(Chip chip, int page, int value, String rule) {
        byte[] before = read(chip, 0, page);
        ChipCounts counts = chip.counts();
        assertThatThrownBy(() -> program(chip, page, value))
                .isInstanceOf(RuleViolationException.class)
                .hasMessageContainingAll("page " + page + " of block 0", rule);
        assertThat(chip.counts()).isEqualTo(counts);
        assertThat(read(chip, 0, page)).isEqualTo(before);
    }

    private static Chip chip(Programming programming) {
        return new Chip(new ChipSpec(3, 4, PAGE, programming));
    }

    private static void program(Chip chip, int page, int value) {
        chip.program(0, page, 0, filled(value), 0, PAGE);
    }

    private static byte[] read(Chip chip, int block, int page) {
        byte[] bytes = new byte[PAGE];
        chip.read(block, page, bytes, 0);
        return bytes;
    }

    private static byte[] filled(int value) {
        byte[] bytes = new byte[PAGE];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }
}
