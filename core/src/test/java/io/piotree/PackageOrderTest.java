package io.piotree;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreeScanner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** It parses the sources, so it covers every module whether or not that has been built, and sees inlined constants. */
class PackageOrderTest {
    private static final String ROOT = "io.piotree";

    /** Lowest first. Each may use only those before it. */
    private static final List<String> ORDER = List.of(
            "io.os",
            "io",
            "io.queue",
            "io.netty",
            "io.lock",
            "io.local",
            "io.scratch",
            "cipher",
            "recovery",
            "entry",
            "compress",
            "storage",
            "slab",
            "cache",
            "opq",
            "tree.node",
            "tree.search",
            "tree.update",
            "tree.check",
            "tuning",
            "engine.version",
            "engine.memory",
            "engine.config",
            "engine.commit",
            "engine.feed",
            "engine.flush",
            "engine.read",
            "engine.staging",
            "engine.write",
            "engine.admin",
            "engine.follow",
            "engine.backup",
            "engine",
            "map",
            "",
            "chronicle",
            "micrometer");

    @Test
    void eachPackageOfTheStoreUsesOnlyLowerOnesAndNamesItsSiblingsAmongThem() throws IOException {
        List<Path> roots = Stream.of("nativeio", "recovery", "core")
                .map(PackageOrderTest::sourcesOf)
                .toList();
        assertOrder(ORDER, roots);
    }

    @Test
    void soDoesEachPackageOfTheBaselines() throws IOException {
        List<String> order = Stream.of(
                        ".index", ".page", ".pool", ".btree", ".bftl", ".fdtree", "", ".flash.chip", ".flash")
                .map(name -> "baselines" + name)
                .toList();
        assertOrder(order, List.of(sourcesOf("baselines")));
    }

    private static void assertOrder(List<String> lowestFirst, List<Path> roots) throws IOException {
        List<String> order = lowestFirst.stream()
                .map(name -> name.isEmpty() ? ROOT : ROOT + "." + name)
                .toList();
        Map<String, Set<String>> uses = usesIn(roots);
        assertThat(uses.keySet()).containsAll(order);
        for (Map.Entry<String, Set<String>> each : uses.entrySet()) {
            String name = each.getKey();
            assertThat(each.getValue()).as(name).isSubsetOf(order.subList(0, Math.max(0, order.indexOf(name))));
            String parent = name.substring(0, name.lastIndexOf('.') + 1);
            String info = infoOf(name, roots);
            for (String used : each.getValue()) {
                if (!parent.equals(ROOT + ".") && !name.equals(ROOT) && used.startsWith(parent)) {
                    assertThat(info).as(name).contains("{@code " + used.substring(used.lastIndexOf('.') + 1) + "}");
                }
            }
        }
    }

    private static String infoOf(String name, List<Path> roots) throws IOException {
        Path info = roots.stream()
                .map(root -> root.resolve(name.replace('.', '/')).resolve("package-info.java"))
                .filter(Files::exists)
                .findAny()
                .orElseThrow(() -> new AssertionError(name + " has no package-info.java"));
        return Files.readString(info).replaceAll("\\s*\\n \\* ", " ");
    }

    private static Path sourcesOf(String module) {
        return Path.of("..", module, "src/main/java");
    }

    @Test
    void noModuleHasACycleOfPackages() throws IOException {
        List<Path> roots;
        try (Stream<Path> modules = Files.list(Path.of(".."))) {
            roots = modules.map(module -> module.resolve("src/main/java"))
                    .filter(Files::isDirectory)
                    .toList();
        }
        Map<String, Set<String>> uses = usesIn(roots);

        assertThat(uses.get("io.piotree.recovery")).contains("io.piotree.io");
        assertThat(uses.get("io.piotree.tool")).contains("io.piotree.tool.probe");
        assertThat(cycles(uses)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "import p.A; class C {}",
                "import p.*; class C {}",
                "import static p.A.ONE; class C {}",
                "class C { int one = p.A.ONE; }"
            })
    void aCycleIsFoundHoweverItIsWritten(String closing, @TempDir Path root) throws IOException {
        Files.writeString(root.resolve("A.java"), "package p; import p.q.B; class A {}");
        Files.writeString(root.resolve("B.java"), "package p.q; import p.r.C; class B {}");
        Files.writeString(root.resolve("C.java"), "package p.r; /** Unlike {@link p.A}. */ class C {}");
        assertThat(cycles(usesIn(List.of(root)))).isEmpty();

        Files.writeString(root.resolve("C.java"), "package p.r; " + closing);
        assertThat(cycles(usesIn(List.of(root)))).containsExactly("p -> p.q -> p.r -> p");
    }

    /** For each package, the others among them that it names. */
    private static Map<String, Set<String>> usesIn(List<Path> roots) throws IOException {
        List<Path> sources = new ArrayList<>();
        for (Path root : roots) {
            try (Stream<Path> files = Files.walk(root)) {
                files.filter(file -> file.toString().endsWith(".java")).forEach(sources::add);
            }
        }
        Map<String, Set<String>> uses = new TreeMap<>();
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        try (StandardJavaFileManager files = javac.getStandardFileManager(null, null, UTF_8)) {
            JavacTask task = (JavacTask) javac.getTask(
                    null, files, null, List.of("-proc:none"), null, files.getJavaFileObjectsFromPaths(sources));
            for (CompilationUnitTree unit : task.parse()) {
                if (unit.getPackage() != null) {
                    String own = unit.getPackageName().toString();
                    Set<String> named = uses.computeIfAbsent(own, first -> new TreeSet<>());
                    new Qualifiers().scan(unit, named);
                    named.remove(own);
                }
            }
        }
        uses.values().forEach(named -> named.retainAll(uses.keySet()));
        return uses;
    }

    private static List<String> cycles(Map<String, Set<String>> uses) {
        List<String> cycles = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        uses.keySet().forEach(start -> walk(start, uses, new ArrayList<>(), seen, cycles));
        return cycles;
    }

    private static void walk(
            String name, Map<String, Set<String>> uses, List<String> path, Set<String> seen, List<String> cycles) {
        if (path.contains(name)) {
            cycles.add(String.join(" -> ", path.subList(path.indexOf(name), path.size())) + " -> " + name);
        } else if (seen.add(name)) {
            path.add(name);
            uses.get(name).forEach(used -> walk(used, uses, path, seen, cycles));
            path.remove(name);
        }
    }

    /** Collects what stands before each type's name, or before the star of an import. */
    private static final class Qualifiers extends TreeScanner<Void, Set<String>> {
        @Override
        public Void visitMemberSelect(MemberSelectTree select, Set<String> named) {
            if (!Character.isLowerCase(select.getIdentifier().charAt(0))) {
                named.add(select.getExpression().toString());
            }
            return super.visitMemberSelect(select, named);
        }
    }
}
