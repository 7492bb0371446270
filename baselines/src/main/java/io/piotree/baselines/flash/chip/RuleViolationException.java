package io.piotree.baselines.flash.chip;

/** A program that the chip does not allow. The chip is left as it was. */
public final class RuleViolationException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    RuleViolationException(int block, int page, String rule) {
        super("page " + page + " of block " + block + " " + rule);
    }
}
