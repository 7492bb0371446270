package io.piotree.baselines.flash;

import io.piotree.baselines.flash.chip.ChipSpec;
import io.piotree.baselines.flash.chip.Programming;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** A flash block under in-page logging: a data area of regular nodes, then a log area of their sectors (B.a). */
final class IplBlock {
    /** Its nodes. The regular ones have a slot; the rest exist only as log records. */
    final List<Integer> members;

    private final Blocks blocks;
    private final int block;
    private final List<Integer> regular;
    private final int firstLogPage;
    private final int sectorBytes;
    private final int sectorsPerPage;

    /** The node of each log sector. It is in memory, so a read skips the pages that hold only other nodes' logs. */
    private final int[] owners;

    private int used;

    /** Takes an erased block and writes the nodes to it. Its log area runs from {@code logSlot} to its end. */
    IplBlock(Blocks blocks, List<Integer> ids, List<SortedNode> nodes, int logSlot) {
        this.blocks = blocks;
        block = blocks.take();
        members = new ArrayList<>(ids);
        regular = List.copyOf(ids);
        firstLogPage = logSlot * blocks.nodePages;
        sectorBytes = sectorBytes(blocks.chip.spec());
        sectorsPerPage = blocks.pageBytes / sectorBytes;
        owners = new int[(blocks.chip.spec().pagesPerBlock() - firstLogPage) * sectorsPerPage];
        for (int slot = 0; slot < nodes.size(); slot++) {
            blocks.write(new Blocks.Address(block, slot), nodes.get(slot).bytes);
        }
    }

    static int sectorBytes(ChipSpec chip) {
        return chip.pageBytes() / (chip.programming() == Programming.ONCE ? 1 : ChipSpec.SECTORS_PER_PAGE);
    }

    int block() {
        return block;
    }

    boolean isRegular(int id) {
        return regular.contains(id);
    }

    byte[] readRegular(int id) {
        return blocks.read(new Blocks.Address(block, regular.indexOf(id)));
    }

    int usedSectors() {
        return used;
    }

    int freeSectors() {
        return owners.length - used;
    }

    int owner(int sector) {
        return owners[sector];
    }

    /** Writes an in-memory log sector to the log area, and clears it. */
    void append(int id, LogSector sector) {
        sector.program(blocks.chip, block, firstLogPage + used / sectorsPerPage, used % sectorsPerPage * sectorBytes);
        owners[used++] = id;
        sector.clear();
    }

    /** A way to read log sectors that reads each page at most once. */
    IntFunction<ByteBuffer> logReader() {
        byte[][] pages = new byte[owners.length / sectorsPerPage][];
        return sector -> {
            int page = sector / sectorsPerPage;
            if (pages[page] == null) {
                pages[page] = new byte[blocks.pageBytes];
                blocks.chip.read(block, firstLogPage + page, pages[page], 0);
            }
            return ByteBuffer.wrap(pages[page], sector % sectorsPerPage * sectorBytes, sectorBytes);
        };
    }
}
