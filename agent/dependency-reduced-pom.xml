<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/maven-v4_0_0.xsd">
  <parent>
    <artifactId>gpuagent-parent</artifactId>
    <groupId>dev.gpuagent</groupId>
    <version>0.1.0</version>
  </parent>
  <modelVersion>4.0.0</modelVersion>
  <artifactId>gpuagent-agent</artifactId>
  <description>Entry points, options, a recording's life cycle and the command line. Builds the jar.</description>
  <build>
    <resources>
      <resource>
        <filtering>true</filtering>
        <directory>src/main/resources</directory>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/payload.zip</outputFile>
              <minimizeJar>true</minimizeJar>
              <relocations>
                <relocation>
                  <pattern>^(jna\.|jnidispatch\.path)</pattern>
                  <shadedPattern>gpuagent.$1</shadedPattern>
                  <rawString>true</rawString>
                </relocation>
              </relocations>
              <filters>
                <filter>
                  <artifact>net.java.dev.jna:jna</artifact>
                  <includes>
                    <include>com/sun/jna/*</include>
                    <include>com/sun/jna/internal/**</include>
                    <include>com/sun/jna/ptr/**</include>
                    <include>com/sun/jna/win32/**</include>
                    <include>com/sun/jna/linux-x86-64/**</include>
                    <include>com/sun/jna/linux-aarch64/**</include>
                    <include>com/sun/jna/linux-ppc64le/**</include>
                    <include>com/sun/jna/darwin-*/**</include>
                    <include>com/sun/jna/win32-*64/**</include>
                  </includes>
                </filter>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/*</exclude>
                    <exclude>META-INF/maven/**</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <exclude>META-INF/licenses/**</exclude>
                    <exclude>META-INF/proguard/**</exclude>
                    <exclude>META-INF/native-image/**</exclude>
                    <exclude>module-info.class</exclude>
                    <exclude>**/*.proto</exclude>
                  </excludes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <property />
                <delete />
                <delete />
                <unzip>
                  <patternset />
                </unzip>
                <move>
                  <fileset />
                  <globmapper />
                </move>
                <javac>
                  <compilerarg />
                </javac>
                <jar>
                  <fileset />
                  <metainf />
                  <manifest>
                    <attribute />
                    <attribute />
                    <attribute />
                    <attribute />
                    <attribute />
                    <attribute />
                    <attribute />
                  </manifest>
                </jar>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <artifactId>junit-jupiter-api</artifactId>
          <groupId>org.junit.jupiter</groupId>
        </exclusion>
        <exclusion>
          <artifactId>junit-jupiter-params</artifactId>
          <groupId>org.junit.jupiter</groupId>
        </exclusion>
        <exclusion>
          <artifactId>junit-jupiter-engine</artifactId>
          <groupId>org.junit.jupiter</groupId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
