package io.piotree.trace.postgres;

import static io.piotree.trace.support.BadInputException.quote;
import static java.util.Objects.requireNonNull;

import io.piotree.trace.support.FailureException;
import io.piotree.trace.support.TemporaryDirectory;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A PostgreSQL on this machine, as its pg_config describes it. Whatever is missing is named with its package. */
public record Installation(String version, int major, Path programs, Path headers, String compiler) {
    private static final int OLDEST = 15;
    private static final Pattern VERSION = Pattern.compile("PostgreSQL (([0-9]{1,4})\\S*).*");
    private static final List<String> SOURCES = List.of(
            "piotree_trace.h",
            "control.c",
            "copy.c",
            "handler.c",
            "indexes.c",
            "log.c",
            "quals.c",
            "scans.c",
            "values.c",
            "writes.c");

    /** The one whose pg_config is first on the PATH. The module is built by $CC, or else by cc. */
    public static Installation find() {
        return find("pg_config", Objects.requireNonNullElse(System.getenv("CC"), "cc"));
    }

    static Installation find(String pgConfig, String compiler) {
        List<String> answers = Programs.run(
                        Programs.builder(List.of(pgConfig, "--version", "--bindir", "--includedir-server")),
                        "PostgreSQL was not found",
                        ": put its pg_config on the PATH, or "
                                + install(
                                        "postgresql and postgresql-server-dev-all",
                                        "postgresql-server and postgresql-server-devel"))
                .lines()
                .toList();
        Matcher version = VERSION.matcher(answers.size() == 3 ? answers.get(0) : "");
        if (!version.matches()) {
            throw new FailureException("cannot make sense of what pg_config says: " + quote(String.join(" ", answers)));
        }
        int major = Integer.parseInt(version.group(2));
        if (major < OLDEST) {
            throw new FailureException("the pg_config on the PATH is that of PostgreSQL " + version.group(1) + ", and "
                    + OLDEST + " or later is needed");
        }
        return new Installation(version.group(1), major, Path.of(answers.get(1)), Path.of(answers.get(2)), compiler);
    }

    /** Checks for all that a capture needs: the server, its headers and a compiler. */
    public Installation requireComplete() {
        Stream.of("postgres", "initdb").forEach(this::program);
        requireBuildTools();
        return this;
    }

    String program(String name) {
        Path program = programs.resolve(name);
        if (!Files.isExecutable(program)) {
            throw new FailureException("PostgreSQL's server is missing (there is no " + program + "): "
                    + install("postgresql-" + major, "postgresql-server"));
        }
        return program.toString();
    }

    private void requireBuildTools() {
        if (!Files.exists(headers.resolve("postgres.h"))) {
            throw new FailureException("PostgreSQL's server headers are missing (there is no postgres.h in " + headers
                    + "): " + install("postgresql-server-dev-" + major, "postgresql-server-devel"));
        }
        Programs.run(Programs.builder(List.of(compiler, "--version")), "there is no C compiler", compilerAdvice());
    }

    /** The recording module, as a shared library for this server. */
    public byte[] buildModule() throws IOException {
        requireBuildTools();
        try (TemporaryDirectory directory = new TemporaryDirectory("module")) {
            List<String> command = new ArrayList<>(List.of(compiler, "-shared", "-fPIC", "-O2", "-D_GNU_SOURCE"));
            // What the server's headers assume of every file that includes them.
            command.addAll(List.of("-fno-strict-aliasing", "-fwrapv", "-I", headers.toString()));
            command.addAll(List.of("-idirafter", ".", "-o", "module.so"));
            // A server built against an old glibc asks for this header, which newer ones have dropped.
            Files.writeString(directory.path().resolve("xlocale.h"), "#include <locale.h>\n");
            for (String name : SOURCES) {
                try (InputStream source = requireNonNull(Installation.class.getResourceAsStream(name), name)) {
                    Files.copy(source, directory.path().resolve(name));
                }
            }
            SOURCES.stream().filter(name -> name.endsWith(".c")).forEach(command::add);
            Programs.run(
                    Tether.builder(directory, command),
                    "the recording module does not compile for PostgreSQL " + version,
                    ". If a header of the C library is missing" + compilerAdvice());
            return Files.readAllBytes(directory.path().resolve("module.so"));
        }
    }

    private static String compilerAdvice() {
        return ": " + install("gcc and libc6-dev", "gcc");
    }

    private static String install(String debian, String fedora) {
        return "install " + debian + " on Debian or Ubuntu, or " + fedora + " on Fedora";
    }
}
