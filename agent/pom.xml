<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gpuagent</groupId>
    <artifactId>gpuagent-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gpuagent-agent</artifactId>
  <description>Entry points, options, a recording's life cycle and the command line. Builds the jar.</description>

  <dependencies>
    <dependency>
      <groupId>dev.gpuagent</groupId>
      <artifactId>gpuagent-instrumentation</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
  </dependencies>
</project>
