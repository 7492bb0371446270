<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.piotree</groupId>
    <artifactId>piotree-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>piotree-tool</artifactId>
  <description>The operator's command-line tool.</description>

  <properties>
    <main.class>io.piotree.tool.Main</main.class>
    <!-- Otherwise a rebuild would shade the last shaded jar, and keep its stale copy of the store. -->
    <maven.jar.forceCreation>true</maven.jar.forceCreation>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.piotree</groupId>
      <artifactId>piotree-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.piotree</groupId>
      <artifactId>piotree-instruments</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <!-- Its version is not managed in the parent, which would also replace the one that Kafka brings. -->
      <groupId>org.rocksdb</groupId>
      <artifactId>rocksdbjni</artifactId>
      <version>11.8.1</version>
    </dependency>
    <dependency>
      <groupId>io.piotree</groupId>
      <artifactId>piotree-nativeio</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>piotree-tool</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <id>with-dependencies</id>
            <phase>package</phase>
            <configuration>
              <filters combine.children="append">
                <filter>
                  <!-- Four of its fifteen native libraries, which take 4 to 7 MB each. -->
                  <artifact>org.rocksdb:rocksdbjni</artifact>
                  <includes>
                    <include>org/**</include>
                    <include>librocksdbjni-linux64.so</include>
                    <include>librocksdbjni-linux-aarch64.so</include>
                    <include>librocksdbjni-osx-*.jnilib</include>
                  </includes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
