<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.gpuagent</groupId>
    <artifactId>gpuagent-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>gpuagent-analysis</artifactId>
  <description>Call sites, groups, the energy fit, idle time, findings and diff. No I/O.</description>

  <dependencies>
    <dependency>
      <groupId>dev.gpuagent</groupId>
      <artifactId>gpuagent-model</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.ejml</groupId>
      <artifactId>ejml-ddense</artifactId>
      <version>0.46.1</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/src/test/java</root>
                <root>${project.basedir}/../analysis/src/fixtures/java</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
