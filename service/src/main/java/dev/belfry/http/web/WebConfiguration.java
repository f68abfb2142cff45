package dev.belfry.http.web;

import dev.belfry.common.text.Json;
import dev.belfry.common.text.LowerCaseEnum;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.convert.converter.Converter;
import org.springframework.core.convert.converter.ConverterFactory;
import org.springframework.format.FormatterRegistry;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import tools.jackson.databind.json.JsonMapper;

@Configuration(proxyBeanMethods = false)
class WebConfiguration implements WebMvcConfigurer {
    @Bean
    JsonMapper jsonMapper() {
        return Json.MAPPER;
    }

    /** Stops Tomcat from parsing a body as a form, which is the type that {@code curl -d} sends for JSON and YAML. */
    @Bean
    TomcatConnectorCustomizer noForms() {
        return connector -> connector.setParseBodyMethods("");
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(new KnownParameters()).addPathPatterns("/api/**");
    }

    @Override
    public void addFormatters(FormatterRegistry registry) {
        registry.addConverterFactory(new Words());
    }

    /** Reads a {@link LowerCaseEnum} in any letter case. */
    private static final class Words implements ConverterFactory<String, LowerCaseEnum> {
        @Override
        public <T extends LowerCaseEnum> Converter<String, T> getConverter(Class<T> type) {
            return text -> LowerCaseEnum.find(type, text).orElseThrow(IllegalArgumentException::new);
        }
    }
}
