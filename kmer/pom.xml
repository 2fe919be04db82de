<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>kqf</groupId>
    <artifactId>kqf-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>kmer</artifactId>
  <description>Packed bases, canonical k-mers, their invertible hash and minimizers</description>
</project>
