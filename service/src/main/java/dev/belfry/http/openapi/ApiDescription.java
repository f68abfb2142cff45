package dev.belfry.http.openapi;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.belfry.common.text.Json;
import dev.belfry.http.web.Body;
import dev.belfry.http.web.BodyKind;
import dev.belfry.http.web.IfMatch;
import dev.belfry.http.web.Problem;
import io.swagger.v3.oas.models.Components;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.examples.Example;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.JsonSchema;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.parameters.HeaderParameter;
import io.swagger.v3.oas.models.parameters.RequestBody;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.responses.ApiResponses;
import io.swagger.v3.oas.models.security.SecurityRequirement;
import io.swagger.v3.oas.models.security.SecurityScheme;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.customizers.GlobalOpenApiCustomizer;
import org.springdoc.core.customizers.GlobalOperationCustomizer;
import org.springframework.core.ResolvableType;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;
import org.springframework.web.method.HandlerMethod;
import org.yaml.snakeyaml.Yaml;

/** Completes what springdoc finds: schemas, bodies, problems, the token, and the examples of api-examples.yaml. */
@Component
class ApiDescription implements GlobalOperationCustomizer, GlobalOpenApiCustomizer {
    private static final String JSON = "application/json";

    private final Schemas schemas = new Schemas();
    private final List<BodyKind<?>> runKinds;

    ApiDescription(List<BodyKind<?>> runKinds) {
        this.runKinds = runKinds;
    }

    /** One request, with the {@code url} that it went to, and what it gave. */
    record Exchange(String url, @Nullable Object request, String type, Object response) {}

    @Override
    public synchronized Operation customize(Operation operation, HandlerMethod route) {
        ResolvableType returned = ResolvableType.forMethodParameter(route.getReturnType());
        ResolvableType result = returned.toClass() == ResponseEntity.class ? returned.getGeneric() : returned;
        Content success = result.toClass().isRecord() ? content(JSON, schemas.of(result)) : new Content();
        Content problem = content("application/problem+json", schemas.of(ResolvableType.forClass(Problem.class)));
        operation.responses(new ApiResponses()
                .addApiResponse("200", new ApiResponse().description("Done").content(success))
                .addApiResponse(
                        "default",
                        new ApiResponse()
                                .description("Refused; nothing has changed")
                                .content(problem)));

        Body body = route.getMethodAnnotation(Body.class);
        if (body != null && BodyKind.class.isAssignableFrom(body.value())) {
            operation.requestBody(new RequestBody().content(content(JSON, runRequest())));
            operation
                    .getResponses()
                    .addApiResponse(
                            "202",
                            new ApiResponse()
                                    .description("Queued; follow Location")
                                    .content(content(JSON, schemas.of(result))));
        } else if (body != null) {
            Schema<?> schema = schemas.of(ResolvableType.forClass(body.value()));
            Content accepted = content(JSON, schema);
            operation.requestBody(new RequestBody()
                    .content(
                            body.yaml()
                                    ? accepted.addMediaType("application/yaml", new MediaType().schema(schema))
                                    : accepted));
        }

        if (route.hasMethodAnnotation(IfMatch.class)) {
            operation.addParametersItem(new HeaderParameter()
                    .name(HttpHeaders.IF_MATCH)
                    .description("Apply only if this revision is current: its number, or the ETag of GET /config")
                    .schema(Schemas.typed("string")));
        }
        String subject = route.getBeanType().getSimpleName().replace("Controller", "");
        return operation.operationId(route.getMethod().getName() + subject).tags(new ArrayList<>(List.of(subject)));
    }

    @Override
    public synchronized void customise(OpenAPI api) {
        String version = requireNonNullElse(getClass().getPackage().getImplementationVersion(), "development");
        api.info(new Info().title("Belfry").version(version).description("The control plane for the mlx5 send path."))
                .security(List.of(new SecurityRequirement().addList("token")))
                .components(new Components()
                        .schemas(schemas.named())
                        .addSecuritySchemes(
                                "token",
                                new SecurityScheme()
                                        .type(SecurityScheme.Type.HTTP)
                                        .scheme("bearer")));
        allowUnsetting(requireNonNull(schemas.named().get("Settings")));
        Map<String, Map<String, Exchange>> examples = examples();
        api.getPaths()
                .forEach((path, item) -> item.readOperationsMap()
                        .forEach((method, operation) -> examples.getOrDefault(method + " " + path, Map.of())
                                .forEach((name, exchange) -> illustrate(operation, name, exchange))));
    }

    /** In a merge patch, null unsets a transport's modes or a {@code ucx} key. */
    private static void allowUnsetting(Schema<?> settings) {
        for (Schema<?> field : settings.getProperties().values()) {
            if (field.getAdditionalProperties() instanceof Schema<?> values) {
                field.setAdditionalProperties(Schemas.orNull(values));
            }
        }
    }

    /** For a response that is no record. */
    private static Schema<?> schemaOf(String mediaType) {
        if (mediaType.equals(JSON)) {
            return Schemas.typed("object");
        }
        boolean text = mediaType.startsWith("text/") || mediaType.endsWith("yaml");
        return Schemas.typed("string").format(text ? null : "binary");
    }

    private Schema<?> runRequest() {
        JsonSchema any = new JsonSchema();
        for (BodyKind<?> kind : runKinds) {
            JsonSchema request = Schemas.typed("object");
            request.title(kind.name())
                    .addRequiredItem("kind")
                    .addProperty("kind", Schemas.typed("string")._const(kind.name()));
            schemas.describe(ResolvableType.forClass(kind.parameters()), request);
            any.addOneOfItem(request);
        }
        return any;
    }

    private static void illustrate(Operation operation, String name, Exchange exchange) {
        if (exchange.request() != null) {
            requireNonNull(operation.getRequestBody().getContent().get(JSON))
                    .addExamples(name, new Example().value(exchange.request()));
        }
        requireNonNull(operation.getResponses().get("200"))
                .getContent()
                .computeIfAbsent(exchange.type(), type -> new MediaType().schema(schemaOf(type)))
                .addExamples(name, new Example().summary(exchange.url()).value(exchange.response()));
    }

    private static Content content(String type, Schema<?> schema) {
        return new Content().addMediaType(type, new MediaType().schema(schema));
    }

    private static Map<String, Map<String, Exchange>> examples() {
        try (InputStream yaml = ApiDescription.class.getResourceAsStream("/api-examples.yaml")) {
            return Json.MAPPER.convertValue(new Yaml().load(yaml), new tools.jackson.core.type.TypeReference<>() {});
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
