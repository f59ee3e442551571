<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gpuagent</groupId>
    <artifactId>gpuagent-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gpuagent-examples</artifactId>
  <description>Small real GPU programs to profile.</description>

  <dependencies>
    <dependency>
      <groupId>org.jocl</groupId>
      <artifactId>jocl</artifactId>
      <version>${jocl.version}</version>
    </dependency>
  </dependencies>
</project>
