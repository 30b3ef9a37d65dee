<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.fairlot</groupId>
    <artifactId>fairlot-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>fairlot-benchmarks</artifactId>
  <name>Fairlot's benchmarks</name>
  <description>Fairlot beside Spark, YARN and Fenzo. run.sh builds and runs it.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <hadoop.version>3.4.1</hadoop.version>
    <jmh.version>1.37</jmh.version>
    <spark.version>3.5.10</spark.version>
    <!-- run.sh unpacks Spark's jars here. -->
    <spark.jars>${project.basedir}/../../target/spark</spark.jars>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.fairlot</groupId>
      <artifactId>fairlot-yarn</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.fairlot</groupId>
      <artifactId>fairlot-yarn</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-yarn-server-resourcemanager</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-common</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
    <dependency>
      <groupId>com.netflix.fenzo</groupId>
      <artifactId>fenzo-core</artifactId>
      <version>1.0.1</version>
      <!-- Hadoop brings its logging and JSON, and Spark its Mesos. -->
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <!-- Spark's logging trait links against it. -->
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-core</artifactId>
      <version>2.26.1</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-mesos_2.12</artifactId>
      <version>${spark.version}</version>
      <scope>system</scope>
      <systemPath>${spark.jars}/spark-mesos_2.12-${spark.version}.jar</systemPath>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-core_2.12</artifactId>
      <version>${spark.version}</version>
      <scope>system</scope>
      <systemPath>${spark.jars}/spark-core_2.12-${spark.version}.jar</systemPath>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-common-utils_2.12</artifactId>
      <version>${spark.version}</version>
      <scope>system</scope>
      <systemPath>${spark.jars}/spark-common-utils_2.12-${spark.version}.jar</systemPath>
    </dependency>
    <dependency>
      <groupId>org.apache.mesos</groupId>
      <artifactId>mesos</artifactId>
      <version>1.4.3</version>
      <scope>system</scope>
      <systemPath>${spark.jars}/mesos-1.4.3-shaded-protobuf.jar</systemPath>
    </dependency>
    <dependency>
      <groupId>org.scala-lang</groupId>
      <artifactId>scala-library</artifactId>
      <version>2.12.18</version>
      <scope>system</scope>
      <systemPath>${spark.jars}/scala-library-2.12.18.jar</systemPath>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths>
            <path>
              <groupId>org.openjdk.jmh</groupId>
              <artifactId>jmh-generator-annprocess</artifactId>
              <version>${jmh.version}</version>
            </path>
          </annotationProcessorPaths>
          <compilerArgs combine.children="append">
            <!-- Hadoop's JAXB jars name files that do not exist, and JMH leaves annotations unclaimed. -->
            <arg>-Xlint:-path,-processing</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
