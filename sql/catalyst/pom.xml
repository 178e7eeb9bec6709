<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.apache.spark.brigade</groupId>
    <artifactId>brigade-sql-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>brigade-catalyst</artifactId>
  <description>Builds spark-catalyst, with Brigade's core inside</description>

  <properties>
    <spark.artifact>spark-catalyst_2.13</spark.artifact>
    <spark.module>sql/catalyst</spark.module>
  </properties>

  <dependencies>
    <!-- Ours comes first, so that its classes hide the released ones. -->
    <dependency>
      <groupId>org.apache.spark.brigade</groupId>
      <artifactId>brigade-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-catalyst_2.13</artifactId>
      <version>${spark.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <resource>
        <directory>${brigade.root}/build</directory>
        <includes>
          <include>brigade-version-info.properties</include>
        </includes>
        <filtering>true</filtering>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
      <plugin>
        <groupId>net.alchim31.maven</groupId>
        <artifactId>scala-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <extraArtifacts combine.children="append">
            <extraArtifact>${project.groupId}:brigade-core:jar:overlay:${project.version}</extraArtifact>
          </extraArtifacts>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <groupId>com.github.siom79.japicmp</groupId>
        <artifactId>japicmp-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
