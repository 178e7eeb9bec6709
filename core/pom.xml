<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.apache.spark.brigade</groupId>
    <artifactId>brigade-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>brigade-core</artifactId>
  <description>Hashes, file names, layouts and publishing, with no Spark SQL in them</description>

  <dependencies>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>${jackson.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <version>${slf4j.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-XX:+UseSerialGC -Dslf4j.internal.verbosity=ERROR</argLine>
        </configuration>
      </plugin>
      <!-- The classifier is explained in sql/pom.xml. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <classifier>overlay</classifier>
          <archive>
            <addMavenDescriptor>false</addMavenDescriptor>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
