<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.junction</groupId>
    <artifactId>junction</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>junction-starter</artifactId>
  <description>The Java library that starts writes, an HTTP client and the command line.</description>

  <dependencies>
    <dependency>
      <groupId>io.junction</groupId>
      <artifactId>junction-workflows</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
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
    </plugins>
  </build>
</project>
