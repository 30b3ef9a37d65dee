<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.fairlot</groupId>
    <artifactId>fairlot-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>fairlot</artifactId>
  <name>Fairlot</name>
  <description>Exact, fast resource allocation for cluster schedulers</description>

  <properties>
    <cargo.target>${project.basedir}/../../target</cargo.target>
    <cargo.profile>${fairlot.profile}</cargo.profile>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>${cargo.target}/${fairlot.profile}</directory>
        <includes>
          <include>libfairlot_jni.so</include>
          <include>libfairlot_jni.dylib</include>
        </includes>
        <targetPath>org/fairlot/${os.name}-${os.arch}</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>cargo</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>cargo</executable>
              <arguments>
                <argument>build</argument>
                <argument>--locked</argument>
                <argument>--package=fairlot-jni</argument>
                <argument>--profile=${cargo.profile}</argument>
                <argument>--target-dir=${cargo.target}</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <configuration>
          <!-- The other profile's library may be the newer file. -->
          <overwrite>true</overwrite>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <fairlot.profile>${fairlot.profile}</fairlot.profile>
            <fairlot.version>${project.version}</fairlot.version>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Cargo calls this profile dev, and its directory debug. -->
      <id>debug</id>
      <activation>
        <property>
          <name>fairlot.profile</name>
          <value>debug</value>
        </property>
      </activation>
      <properties>
        <cargo.profile>dev</cargo.profile>
      </properties>
    </profile>
  </profiles>
</project>
