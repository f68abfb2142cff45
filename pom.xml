<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>4.2.0</version>
    <relativePath/>
  </parent>

  <groupId>dev.belfry</groupId>
  <artifactId>belfry</artifactId>
  <version>0.3.0</version>
  <packaging>pom</packaging>
  <name>Belfry</name>
  <description>The control plane for the mlx5 send path</description>

  <modules>
    <module>native-agent</module>
    <module>service</module>
  </modules>

  <properties>
    <java.version>17</java.version>
    <junit-jupiter.version>5.14.5</junit-jupiter.version>
    <checkout>${maven.multiModuleProjectDirectory}</checkout>
    <skipTests>false</skipTests>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>exec-maven-plugin</artifactId>
          <version>3.6.4</version>
        </plugin>
        <!-- scripts/notices runs it, so that a build that makes no package does not pay for it. -->
        <plugin>
          <groupId>org.cyclonedx</groupId>
          <artifactId>cyclonedx-maven-plugin</artifactId>
          <configuration>
            <projectType>application</projectType>
            <outputFormat>json</outputFormat>
            <includeProvidedScope>false</includeProvidedScope>
            <includeLicenseText>true</includeLicenseText>
            <skipAttach>true</skipAttach>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <java>
            <palantirJavaFormat>
              <version>2.103.0</version>
            </palantirJavaFormat>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
