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

  <properties>
    <opentelemetry.version>1.68.0</opentelemetry.version>
    <!-- scripts/release builds a copy, and names the original here. -->
    <checkout>${project.basedir}/..</checkout>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.gpuagent</groupId>
      <artifactId>gpuagent-backends</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.gpuagent</groupId>
      <artifactId>gpuagent-trace-out</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.gpuagent</groupId>
      <artifactId>gpuagent-reports</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.gpuagent</groupId>
      <artifactId>gpuagent-prelink</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-exporter-prometheus</artifactId>
      <version>${opentelemetry.version}-alpha</version>
      <exclusions>
        <exclusion>
          <groupId>io.prometheus</groupId>
          <artifactId>prometheus-metrics-exposition-formats-no-protobuf</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-exporter-otlp</artifactId>
      <version>${opentelemetry.version}</version>
      <exclusions>
        <exclusion>
          <groupId>io.opentelemetry</groupId>
          <artifactId>opentelemetry-exporter-sender-okhttp</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-exporter-common</artifactId>
      <version>${opentelemetry.version}</version>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-exporter-sender-jdk</artifactId>
      <version>${opentelemetry.version}</version>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-sdk-extension-autoconfigure</artifactId>
      <version>${opentelemetry.version}</version>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-exporter-common</artifactId>
      <version>1.8.0</version>
      <exclusions>
        <exclusion>
          <groupId>io.prometheus</groupId>
          <artifactId>prometheus-metrics-exposition-formats</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Gathers the classes that are used, and keeps them from the program's settings and logging. -->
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
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <minimizeJar>true</minimizeJar>
              <relocations>
                <relocation>
                  <pattern>^(jna\.|jnidispatch\.path)</pattern>
                  <shadedPattern>gpuagent.$1</shadedPattern>
                  <rawString>true</rawString>
                </relocation>
                <relocation>
                  <pattern>java.util.logging</pattern>
                  <shadedPattern>dev.gpuagent.agent.nolog</shadedPattern>
                </relocation>
              <!-- OpenTelemetry's own Java agent rewrites these classes by name, in any loader. -->
                <relocation>
                  <pattern>io.opentelemetry</pattern>
                  <shadedPattern>gpuagent.opentelemetry</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>io.prometheus</pattern>
                  <shadedPattern>gpuagent.prometheus</shadedPattern>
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
                  <excludes>
                    <!-- JNA's fallback for Java 8. To load it makes SecurityManager read all modules. -->
                    <exclude>com/sun/jna/SecurityManagerExposer.class</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/*</exclude>
                    <exclude>META-INF/maven/**</exclude>
                    <exclude>META-INF/services/**</exclude>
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
      <!-- Hides them in one entry of a folder, behind the entry class. -->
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
                <property name="stage" location="${project.build.directory}/jar"/>
                <exec executable="git" outputproperty="described" errorproperty="unheard" failifexecutionfails="false">
                  <arg value="--git-dir=${checkout}/.git"/>
                  <arg value="--work-tree=${checkout}"/>
                  <arg line="describe --tags --match v[0-9]* --always --dirty --abbrev=10"/>
                </exec>
                <property name="described" value=""/>
                <loadresource property="release">
                  <string value="git:${described}"/>
                  <filterchain>
                    <tokenfilter>
                      <replaceregex pattern="^git:v" replace=""/>
                      <replaceregex pattern="^git:$" replace="${project.version}-unknown"/>
                      <replaceregex pattern="^git:" replace="${project.version}-g"/>
                    </tokenfilter>
                  </filterchain>
                </loadresource>
                <delete dir="${stage}"/>
                <echo file="${stage}/gpuagent-payload/gpuagent-version.txt" message="${release}"/>
                <delete file="${project.build.directory}/gpuagent.jar"/>
                <delete file="${project.build.directory}/resources.zip"/>
                <unzip src="${project.build.directory}/payload.zip" dest="${stage}/gpuagent-payload">
                  <patternset excludes="dev/gpuagent/*.class"/>
                </unzip>
                <java classname="dev.gpuagent.prelink.Prelink" classpathref="maven.compile.classpath" fork="true" failonerror="true">
                  <jvmarg value="-XX:TieredStopAtLevel=1"/>
                  <arg file="${stage}/gpuagent-payload"/>
                </java>
                <javac srcdir="${project.basedir}/src/main/java"
                       includes="dev/gpuagent/Entry.java,dev/gpuagent/Launcher.java"
                       sourcepath="" destdir="${stage}" release="8" debug="true" nowarn="true"
                       includeantruntime="false" classpath="${project.build.outputDirectory}">
                  <compilerarg value="-Xlint:-options"/>
                </javac>
                <!-- A class is read from the middle of that entry, so it must not be compressed. -->
                <zip destfile="${project.build.directory}/resources.zip" filesonly="true"
                     modificationtime="2020-01-01T00:00:00">
                  <sort>
                    <fileset dir="${stage}" excludes="gpuagent-payload/classes **/linux-*/** dev/**"/>
                  </sort>
                </zip>
                <jar destfile="${project.build.directory}/gpuagent.jar" filesonly="true" compress="false"
                     keepcompression="true" modificationtime="2020-01-01T00:00:00">
                  <zipfileset src="${project.build.directory}/resources.zip"/>
                  <sort>
                    <fileset dir="${stage}" includes="gpuagent-payload/classes **/linux-*/** dev/**"/>
                  </sort>
                  <fileset dir="${project.build.outputDirectory}" includes="dev/gpuagent/PayloadLoader.class"/>
                  <metainf dir="${project.basedir}/.." includes="LICENSE,NOTICE"/>
                  <manifest>
                    <attribute name="Main-Class" value="dev.gpuagent.Launcher"/>
                    <attribute name="Premain-Class" value="dev.gpuagent.Entry"/>
                    <attribute name="Agent-Class" value="dev.gpuagent.Entry"/>
                    <attribute name="Can-Retransform-Classes" value="true"/>
                    <attribute name="Can-Set-Native-Method-Prefix" value="true"/>
                    <attribute name="Enable-Native-Access" value="ALL-UNNAMED"/>
                    <attribute name="Implementation-Version" value="${release}"/>
                  </manifest>
                </jar>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
