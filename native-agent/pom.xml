<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.belfry</groupId>
    <artifactId>belfry</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>belfry-native-agent</artifactId>
  <packaging>pom</packaging>
  <name>Belfry agent and software NIC</name>

  <properties>
    <skipAarch64>true</skipAarch64>
  </properties>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <configuration>
          <executable>${project.basedir}/build</executable>
        </configuration>
        <executions>
          <execution>
            <id>stage</id>
            <phase>compile</phase>
            <goals><goal>exec</goal></goals>
            <configuration>
              <commandlineArgs>stage</commandlineArgs>
            </configuration>
          </execution>
          <execution>
            <id>stage-aarch64</id>
            <phase>compile</phase>
            <goals><goal>exec</goal></goals>
            <configuration>
              <commandlineArgs>stage-aarch64</commandlineArgs>
              <skip>${skipAarch64}</skip>
            </configuration>
          </execution>
          <execution>
            <id>test</id>
            <phase>test</phase>
            <goals><goal>exec</goal></goals>
            <configuration>
              <commandlineArgs>test</commandlineArgs>
              <skip>${skipTests}</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
