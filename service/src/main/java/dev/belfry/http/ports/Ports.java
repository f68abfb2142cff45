package dev.belfry.http.ports;

import dev.belfry.http.security.SecurityProperties;
import dev.belfry.http.security.Tokens;
import org.apache.catalina.Lifecycle;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextType;
import org.springframework.boot.tomcat.TomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;

/**
 * Configures the TCP connectors. The component scan applies it to the API's port. The imports file in META-INF applies
 * it to the actuator's port, which has a context of its own.
 */
@ManagementContextConfiguration(value = ManagementContextType.CHILD, proxyBeanMethods = false)
class Ports {
    @Bean
    WebServerFactoryCustomizer<TomcatWebServerFactory> tcpPort(
            Tokens tokens, SecurityProperties properties, TakenPorts taken) {
        return factory -> {
            factory.setProtocol(QuietProtocol.class.getName());
            factory.addConnectorCustomizers(connector -> {
                QuietProtocol protocol = (QuietProtocol) connector.getProtocolHandler();
                protocol.onTaken(taken::add);
                // A client that sends Expect: 100-continue can then be refused before it sends its body.
                protocol.setContinueResponseTiming("onRead");
                connector.addLifecycleListener(event -> {
                    // The connector installs its own adapter when it is initialised, so ours goes in just before it
                    // starts.
                    if (event.getType().equals(Lifecycle.BEFORE_START_EVENT)) {
                        Strangers strangers = new Strangers(
                                connector, tokens, properties.tokenlessTimeout(), protocol::getUtilityExecutor);
                        protocol.onAccept(strangers::accepted);
                        protocol.setAdapter(strangers);
                    }
                });
            });
        };
    }
}
