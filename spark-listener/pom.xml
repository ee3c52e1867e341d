<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.junction</groupId>
    <artifactId>junction</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>junction-spark-listener</artifactId>
  <description>For Spark's driver: cancels the jobs that outlive their statement.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-connect_2.13</artifactId>
      <version>${spark.server.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>${spark.server.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
