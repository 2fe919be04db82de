<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>kqf</groupId>
    <artifactId>kqf-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>pipelines</artifactId>
  <description>Count, merge, freeze and query as a Java API</description>

  <dependencies>
    <dependency>
      <groupId>kqf</groupId>
      <artifactId>cqf-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>kqf</groupId>
      <artifactId>kmer</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>kqf</groupId>
      <artifactId>io</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.hipparchus</groupId>
      <artifactId>hipparchus-optim</artifactId>
      <version>4.0.3</version>
    </dependency>
  </dependencies>
</project>
