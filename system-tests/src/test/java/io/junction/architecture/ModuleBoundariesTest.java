package io.junction.architecture;

import static java.util.Map.entry;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaConstructor;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.junction.local.Build;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.NodeList;

/** Holds the modules to their boundaries, as declared to Maven and as compiled. */
class ModuleBoundariesTest {
  private static final Map<String, Set<String>> DEPENDS_ON =
      Map.ofEntries(
          entry("api", Set.of()),
          entry("temporal-config", Set.of()),
          entry("workflows", Set.of("api", "temporal-config")),
          entry("starter", Set.of("workflows")),
          entry("cli", Set.of("api")),
          entry("ledger", Set.of("api")),
          entry("commit", Set.of("ledger")),
          entry("face", Set.of("commit")),
          entry("sql-parser", Set.of()),
          entry("spark-plugin", Set.of()),
          entry("engine", Set.of("commit", "sql-parser", "spark-plugin")),
          entry("service", Set.of("engine")),
          entry("sql-port", Set.of("service", "face")),
          entry("activities", Set.of("service", "workflows")),
          entry("worker", Set.of("activities", "face", "sql-port", "starter")),
          entry("local", Set.of("starter")),
          entry("simulation", Set.of()),
          entry("system-tests", Set.of("local")));

  private static final String JDBC =
      "javax?\\.sql\\.(?!(Date|Time|Timestamp)$).*|org\\.(postgresql|jdbi)\\..*|com\\.zaxxer\\..*";
  private static final String ENGINE = "org\\.apache\\.(spark|iceberg|hadoop)\\..*";

  private static final Map<String, List<JavaClass>> CLASSES = new HashMap<>();
  private static final Map<String, String> MODULE_OF_CLASS = new HashMap<>();

  @BeforeAll
  static void readClasses() {
    ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
    for (String module : modules()) {
      Path directory = Build.root().resolve(module);
      List<JavaClass> classes =
          List.copyOf(new ClassFileImporter().importPath(directory.resolve("target/classes")));
      assertThat(!classes.isEmpty())
          .as("%s has been compiled", module)
          .isEqualTo(Files.exists(directory.resolve("src/main/java")));
      CLASSES.put(module, classes);
      classes.forEach(type -> MODULE_OF_CLASS.put(type.getName(), module));
    }
  }

  static Set<String> modules() {
    return new TreeSet<>(DEPENDS_ON.keySet());
  }

  @Test
  void everyModuleHasABoundary() throws Exception {
    assertThat(inPom("", "/project/modules/module")).containsExactlyInAnyOrderElementsOf(modules());
  }

  @ParameterizedTest
  @MethodSource("modules")
  void declaresOnlyItsOwnDependencies(String module) throws Exception {
    assertThat(
            inPom(
                module,
                "//dependencies/dependency[groupId='io.junction' and not(scope='test')]/artifactId"))
        .map(artifact -> artifact.substring("junction-".length()))
        .containsExactlyInAnyOrderElementsOf(DEPENDS_ON.get(module));
  }

  @ParameterizedTest
  @MethodSource("modules")
  void refersOnlyToModulesBelowIt(String module) {
    Set<String> allowed = selfAndBelow(module).collect(toSet());
    assertThat(
            references(
                module, name -> !allowed.contains(MODULE_OF_CLASS.getOrDefault(name, module))))
        .isEmpty();
  }

  @Test
  void theStarterHasNoSparkIcebergOrJdbc() throws IOException {
    assertThat(references("starter", name -> name.matches(ENGINE + "|" + JDBC))).isEmpty();
    assertThat(Build.classPath("starter"))
        .contains("temporal-sdk")
        .doesNotContainPattern(
            "/org/(apache/(spark|iceberg|hadoop)|postgresql|jdbi)/|/com/zaxxer/");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"api", "cli", "ledger", "commit", "face", "engine", "service", "sql-port"})
  void knowsNothingOfTemporal(String module) {
    assertThat(references(module, name -> name.matches("io\\.(junction\\.)?temporal\\..*")))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ledger", "commit", "face", "service", "sql-port", "activities"})
  void knowsNothingOfSpark(String module) {
    assertThat(references(module, name -> name.matches("(?i).*\\bspark.*"))).isEmpty();
  }

  @Test
  void workflowsDoNoInputOrOutput() {
    String io =
        String.join(
            "|",
            "java\\.io\\.(File|RandomAccessFile|Console|PrintStream).*",
            "java\\.nio\\.(file|channels)\\..*",
            "java\\.net\\.(?!URI$).*",
            "java\\.lang\\.(Process.*|Runtime|Thread)",
            "io\\.grpc\\..*",
            "io\\.temporal\\.(serviceclient\\..*|client\\.WorkflowClient)",
            JDBC,
            ENGINE);
    assertThat(references("workflows", name -> name.matches(io))).isEmpty();
  }

  @Test
  void onlyTheLedgerStoresAState() {
    assertThat(callersOf("io.junction.ledger.operation.Operations", "save"))
        .containsExactly("Ledger");
  }

  @Test
  void onlyTheFenceSendsACommitUpstream() {
    assertThat(callersOf("io.junction.commit.upstream.UpstreamCommits", "commit"))
        .containsExactly("Fence");
    assertThat(callersOf("io.junction.commit.upstream.Upstream", "commit"))
        .containsExactly("UpstreamGateway");
  }

  /** The classes that call or refer to a method, through its interface or an implementation. */
  private static Set<String> callersOf(String type, String method) {
    // Each module is read alone, so only a class's own module knows what it implements.
    Set<String> owners =
        CLASSES.values().stream()
            .flatMap(List::stream)
            .filter(owner -> owner.isAssignableTo(type))
            .map(JavaClass::getName)
            .collect(toSet());
    return CLASSES.values().stream()
        .flatMap(List::stream)
        .flatMap(caller -> caller.getCodeUnitAccessesFromSelf().stream())
        .filter(
            call ->
                call.getName().equals(method) && owners.contains(call.getTargetOwner().getName()))
        .map(call -> call.getOriginOwner().getSimpleName())
        .collect(toSet());
  }

  /** Guice makes a new instance for each user of a class, unless it is a singleton. */
  @Test
  void anInjectedClassWithStateOfItsOwnIsASingleton() {
    assertThat(
            CLASSES.values().stream()
                .flatMap(List::stream)
                .filter(type -> !type.isAnnotatedWith("jakarta.inject.Singleton"))
                .flatMap(type -> type.getConstructors().stream())
                .filter(constructor -> constructor.isAnnotatedWith("jakarta.inject.Inject"))
                .flatMap(ModuleBoundariesTest::ownFields))
        .isEmpty();
  }

  private static Stream<String> ownFields(JavaConstructor constructor) {
    return constructor.getOwner().getFields().stream()
        .filter(field -> !field.getModifiers().contains(JavaModifier.STATIC))
        .filter(
            field ->
                !field.getModifiers().contains(JavaModifier.FINAL)
                    || !constructor.getRawParameterTypes().contains(field.getRawType()))
        .map(JavaField::getFullName);
  }

  private static Stream<String> selfAndBelow(String module) {
    return Stream.concat(
        Stream.of(module),
        DEPENDS_ON.get(module).stream().flatMap(ModuleBoundariesTest::selfAndBelow));
  }

  private static List<String> references(String module, Predicate<String> toClass) {
    return CLASSES.get(module).stream()
        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
        .filter(
            reference -> toClass.test(reference.getTargetClass().getBaseComponentType().getName()))
        .map(Dependency::getDescription)
        .toList();
  }

  private static List<String> inPom(String module, String path) throws Exception {
    File pom = Build.root().resolve(module).resolve("pom.xml").toFile();
    NodeList nodes =
        (NodeList)
            XPathFactory.newDefaultInstance()
                .newXPath()
                .evaluate(
                    path,
                    DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().parse(pom),
                    XPathConstants.NODESET);
    return IntStream.range(0, nodes.getLength())
        .mapToObj(i -> nodes.item(i).getTextContent())
        .toList();
  }
}
