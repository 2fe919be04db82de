<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>kqf</groupId>
    <artifactId>kqf-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>cqf-core</artifactId>
  <description>Quotient, counting quotient and xor filters over fingerprints</description>

  <dependencies>
    <dependency>
      <groupId>it.unimi.dsi</groupId>
      <artifactId>fastutil-core</artifactId>
      <version>8.5.19</version>
    </dependency>
  </dependencies>
</project>
