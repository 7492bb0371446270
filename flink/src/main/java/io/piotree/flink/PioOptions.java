package io.piotree.flink;

import java.util.List;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/** The backend's own settings. Most jobs need neither. */
public final class PioOptions {
    /**
     * Where stores are kept: any of these local directories, by turns. By default, the task manager's temporary one.
     */
    public static final ConfigOption<List<String>> LOCAL_DIRECTORIES = ConfigOptions.key(
                    "state.backend.piotree.localdir")
            .stringType()
            .asList()
            .noDefaultValue();

    /**
     * Whether stores also cache in the machine's spare memory, as RocksDB does in the page cache. The kernel takes that
     * back when anything else needs it, but until then it counts as the process's. So it is on by default, except under
     * YARN, which would kill a container for it.
     */
    public static final ConfigOption<Boolean> SPARE_MEMORY = ConfigOptions.key("state.backend.piotree.spare-memory")
            .booleanType()
            .noDefaultValue();

    private PioOptions() {}
}
