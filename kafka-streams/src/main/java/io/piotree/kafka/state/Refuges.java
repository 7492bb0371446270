package io.piotree.kafka.state;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The first release moved state that it refused to TASK~NAME~refused, beside the task's directory. */
final class Refuges {
    private static final String SUFFIX = "~refused";

    private Refuges() {}

    /** Brings back that of the whole task, so that each store sees what its siblings have before it changes a file. */
    static void bringBack(Placement placement) throws IOException {
        String prefix = placement.taskDirectory().getFileName() + "~";
        Files.createDirectories(placement.taskDirectory());
        try (DirectoryStream<Path> siblings = Files.newDirectoryStream(placement.instanceDirectory())) {
            for (Path sibling : siblings) {
                String file = String.valueOf(sibling.getFileName());
                if (file.startsWith(prefix) && file.substring(prefix.length()).endsWith(SUFFIX)) {
                    bringBack(sibling, file.substring(prefix.length(), file.length() - SUFFIX.length()), placement);
                }
            }
        }
    }

    private static void bringBack(Path refuge, String name, Placement placement) throws IOException {
        boolean ours = Files.exists(refuge.resolve("piotree.data"));
        Path parent = ours ? placement.taskDirectory() : placement.rocksDbParent();
        Path home = parent.resolve(name);
        if (!Files.exists(home)) {
            Files.createDirectories(parent);
            Files.move(refuge, home);
        } else if (name.equals(placement.name())) {
            throw new IOException("it has state in both " + home + " and " + refuge + ". Delete one of them");
        }
    }
}
