package io.piotree.flink.benchmark;

import io.piotree.flink.PioOptions;
import io.piotree.flink.PioStateBackendFactory;
import java.util.Collection;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.state.forst.ForStOptionsFactory;
import org.apache.flink.state.rocksdb.RocksDBOptionsFactory;

/**
 * The backends, on their defaults; or <i>direct</i>, with no memory beyond the managed, as in a container that has none
 * to spare.
 */
enum Backend {
    PIOTREE(PioStateBackendFactory.class.getName(), PioOptions.SPARE_MEMORY.key(), "false"),
    ROCKSDB("rocksdb", "state.backend.rocksdb.options-factory", DirectRocksDb.class.getName()),
    FORST("forst", "state.backend.forst.options-factory", DirectForSt.class.getName());

    private final String type;
    private final String option;
    private final String whenDirect;

    Backend(String type, String option, String whenDirect) {
        this.option = option;
        this.type = type;
        this.whenDirect = whenDirect;
    }

    Configuration settings(boolean direct) {
        Configuration settings = Configuration.fromMap(direct ? Map.of(option, whenDirect) : Map.of());
        settings.setString("state.backend.forst.primary-dir", "local-dir");
        return settings.set(StateBackendOptions.STATE_BACKEND, type)
                .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true);
    }

    public static final class DirectRocksDb implements RocksDBOptionsFactory {
        private static final long serialVersionUID = 1;

        @Override
        public org.rocksdb.DBOptions createDBOptions(org.rocksdb.DBOptions options, Collection<AutoCloseable> toClose) {
            return options.setUseDirectReads(true).setUseDirectIoForFlushAndCompaction(true);
        }

        @Override
        public org.rocksdb.ColumnFamilyOptions createColumnOptions(
                org.rocksdb.ColumnFamilyOptions options, Collection<AutoCloseable> toClose) {
            return options;
        }
    }

    public static final class DirectForSt implements ForStOptionsFactory {
        private static final long serialVersionUID = 1;

        @Override
        public org.forstdb.DBOptions createDBOptions(org.forstdb.DBOptions options, Collection<AutoCloseable> toClose) {
            return options.setUseDirectReads(true).setUseDirectIoForFlushAndCompaction(true);
        }

        @Override
        public org.forstdb.ColumnFamilyOptions createColumnOptions(
                org.forstdb.ColumnFamilyOptions options, Collection<AutoCloseable> toClose) {
            return options;
        }
    }
}
