package io.piotree.tuning;

/**
 * What the model expects of one operation of the mix, on average.
 *
 * @param reads requests to the data file, for the caller or a flush
 * @param nanos the device's time, as if nothing overlapped
 */
public record Prediction(int leafSize, int segmentSize, long queueBytes, double reads, double writes, double nanos) {
    public double requests() {
        return reads + writes;
    }
}
