<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.apache.spark.brigade</groupId>
    <artifactId>brigade-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>brigade-assembly</artifactId>
  <description>Tests that treat the distribution as a black box</description>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <brigade.root>${brigade.root}</brigade.root>
            <brigade.home>${brigade.root}/dist</brigade.home>
            <brigade.tarball>${brigade.root}/spark-${spark.version}-bin-brigade.tgz</brigade.tarball>
            <brigade.version>${project.version}</brigade.version>
            <brigade.spark.version>${spark.version}</brigade.spark.version>
          </systemPropertyVariables>
          <environmentVariables>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
