<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.junction</groupId>
    <artifactId>junction</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>junction-activities</artifactId>
  <description>The activities of the workflows, which call the service.</description>

  <dependencies>
    <dependency>
      <groupId>io.junction</groupId>
      <artifactId>junction-service</artifactId>
    </dependency>
    <dependency>
      <groupId>io.junction</groupId>
      <artifactId>junction-workflows</artifactId>
    </dependency>
  </dependencies>
</project>
