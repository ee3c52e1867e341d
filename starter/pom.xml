<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.junction</groupId>
    <artifactId>junction</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>junction-starter</artifactId>
  <description>The Java library that starts writes on Temporal. It brings the HTTP client with it.</description>

  <dependencies>
    <dependency>
      <groupId>io.junction</groupId>
      <artifactId>junction-workflows</artifactId>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.temporal</groupId>
      <artifactId>temporal-testing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
      <plugin>
        <!-- The tests share the api module's sample statements. -->
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.build.testSourceDirectory}</root>
                <root>${project.basedir}/../api/src/test/java</root>
              </compileSourceRoots>
              <testIncludes>
                <include>io/junction/starter/*.java</include>
                <include>io/junction/client/Samples.java</include>
              </testIncludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
