package io.piotree;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ApiSurfaceTest {
    private static final Path SOURCES = Path.of("src/main/java");
    private static final Pattern EXPORT = Pattern.compile("exports ([\\w.]+);");
    private static final Pattern OUR_TYPE = Pattern.compile("io\\.piotree(\\.[a-z]+)*\\.[A-Z][\\w$]*");

    /** On the module path a user could not name any other. */
    @Test
    void publicSignaturesNameOnlyExportedTypes() throws Exception {
        List<Class<?>> api = api();
        assertThat(api).contains(PioStore.class, Codecs.Tuple.class);
        List<String> names = api.stream().map(Class::getName).toList();
        for (Class<?> type : api) {
            assertThat(signatures(type)
                            .flatMap(text -> OUR_TYPE.matcher(text).results().map(MatchResult::group)))
                    .as(type.getName())
                    .isSubsetOf(names);
        }
    }

    private static Stream<String> signatures(Class<?> type) {
        return Stream.of(
                        Stream.of(type.getMethods()).map(Executable::toGenericString),
                        Stream.of(type.getConstructors()).map(Executable::toGenericString),
                        Stream.of(type.getFields()).map(Field::toGenericString),
                        Stream.of(type.getGenericInterfaces()).map(Type::getTypeName),
                        Stream.ofNullable(type.getGenericSuperclass()).map(Type::getTypeName))
                .flatMap(texts -> texts);
    }

    private static List<Class<?>> api() throws IOException, ClassNotFoundException {
        List<Class<?>> types = new ArrayList<>();
        String module = Files.readString(SOURCES.resolve("module-info.java"));
        for (MatchResult export : EXPORT.matcher(module).results().toList()) {
            String name = export.group(1);
            for (String file : SOURCES.resolve(name.replace('.', '/')).toFile().list()) {
                if (file.matches("[A-Z]\\w*\\.java")) {
                    Class<?> type = Class.forName(name + "." + file.replace(".java", ""));
                    if (Modifier.isPublic(type.getModifiers())) {
                        types.add(type);
                        types.addAll(List.of(type.getClasses()));
                    }
                }
            }
        }
        return types;
    }
}
