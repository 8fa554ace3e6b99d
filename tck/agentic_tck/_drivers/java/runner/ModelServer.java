package agentic.tck;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import jakarta.json.JsonArray;
import jakarta.json.JsonArrayBuilder;
import jakarta.json.JsonObject;
import jakarta.json.JsonObjectBuilder;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The kit's model: a stub on 127.0.0.1 with the chat forms of Ollama, OpenAI and Anthropic. */
public final class ModelServer {
    public record Message(String role, String text) {}

    private record Response(int status, String type, String body) {}

    private static final Function<List<Message>, String> UNSCRIPTED = messages -> {
        throw new IllegalStateException("the case has no answer for the model");
    };

    private static volatile Function<List<Message>, String> model = UNSCRIPTED;

    /** If the function throws, the answer has the status 400, which clients don't retry. */
    public static void answerWith(Function<List<Message>, String> model) {
        ModelServer.model = model;
    }

    static void forget() {
        model = UNSCRIPTED;
    }

    /** Returns the URL. */
    static String start() throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true"); // else each reply waits 40 ms
        var server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 256);
        server.setExecutor(Executors.newCachedThreadPool());
        server.createContext("/", ModelServer::serve);
        server.start();
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private static void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String request = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            Response response;
            try {
                response = answer(exchange.getRequestURI().getPath(), request);
            } catch (RuntimeException | Error failure) {
                response = failure(400, String.valueOf(failure.getMessage()));
            }
            byte[] body = response.body().getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", response.type());
            // Engines make a client for each container, whose idle connections would pile up.
            exchange.getResponseHeaders().set("Connection", "close");
            exchange.sendResponseHeaders(response.status(), body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private interface Form {
        Response of(String text, boolean streamed);
    }

    private static Response answer(String path, String body) {
        Form form = path.endsWith("/api/chat") ? ModelServer::ollama
                : path.endsWith("/chat/completions") ? ModelServer::openAi
                : path.endsWith("/messages") ? ModelServer::anthropic
                : null;
        if (form == null) {
            return failure(404, "the kit's model serves /api/chat, /chat/completions and /messages");
        }
        JsonObject request = Wire.read(body);
        var messages = new ArrayList<Message>();
        if (request.containsKey("system") && !request.isNull("system")) {
            messages.add(new Message("system", textOf(request.get("system"))));
        }
        for (JsonObject sent : request.getJsonArray("messages").getValuesAs(JsonObject.class)) {
            messages.add(new Message(sent.getString("role"), textOf(sent.get("content"))));
        }
        return form.of(model.apply(List.copyOf(messages)), request.getBoolean("stream", false));
    }

    private static String textOf(JsonValue content) {
        return switch (content) {
            case JsonString text -> text.getString();
            case JsonArray parts ->
                parts.stream().map(ModelServer::textOf).collect(Collectors.joining());
            case JsonObject part -> part.getString("text", "");
            case null, default -> "";
        };
    }

    /** As a stream, this is one of a single line. */
    private static Response ollama(String text, boolean streamed) {
        return json(200, Wire.object()
                .add("model", "tck")
                .add("created_at", "2026-01-01T00:00:00Z")
                .add("message", assistant().add("content", text))
                .add("done", true)
                .add("done_reason", "stop")
                .add("prompt_eval_count", 1)
                .add("eval_count", 1));
    }

    private static Response openAi(String text, boolean streamed) {
        var choice = Wire.object()
                .add("index", 0)
                .add(streamed ? "delta" : "message", assistant().add("content", text))
                .add("finish_reason", "stop");
        var usage = Wire.object()
                .add("prompt_tokens", 1)
                .add("completion_tokens", 1)
                .add("total_tokens", 2);
        var completion = Wire.object()
                .add("id", "tck")
                .add("object", streamed ? "chat.completion.chunk" : "chat.completion")
                .add("created", 0)
                .add("model", "tck")
                .add("choices", array().add(choice))
                .add("usage", usage);
        return streamed
                ? events("data: " + Wire.text(completion.build()) + "\n\ndata: [DONE]\n\n")
                : json(200, completion);
    }

    private static Response anthropic(String text, boolean streamed) {
        JsonObject usage = Wire.object().add("input_tokens", 1).add("output_tokens", 1).build();
        var message = assistant()
                .add("id", "tck")
                .add("type", "message")
                .add("model", "tck")
                .add("usage", usage);
        if (!streamed) {
            var content = array().add(typed("text").add("text", text));
            return json(200, message.add("content", content).add("stop_reason", "end_turn"));
        }
        return events(Stream.of(
                        typed("message_start").add("message", message.add("content", array())),
                        typed("content_block_start").add("index", 0)
                                .add("content_block", typed("text").add("text", "")),
                        typed("content_block_delta").add("index", 0)
                                .add("delta", typed("text_delta").add("text", text)),
                        typed("content_block_stop").add("index", 0),
                        typed("message_delta").add("usage", usage)
                                .add("delta", Wire.object().add("stop_reason", "end_turn")),
                        typed("message_stop"))
                .map(JsonObjectBuilder::build)
                .map(it -> "event: " + it.getString("type") + "\ndata: " + Wire.text(it) + "\n\n")
                .collect(Collectors.joining()));
    }

    private static JsonObjectBuilder assistant() {
        return Wire.object().add("role", "assistant");
    }

    private static JsonObjectBuilder typed(String type) {
        return Wire.object().add("type", type);
    }

    private static JsonArrayBuilder array() {
        return Wire.JSON.createArrayBuilder();
    }

    private static Response failure(int status, String message) {
        var error = typed("invalid_request_error").add("message", message);
        return json(status, typed("error").add("error", error));
    }

    private static Response json(int status, JsonObjectBuilder body) {
        return new Response(status, "application/json", Wire.text(body.build()) + "\n");
    }

    private static Response events(String body) {
        return new Response(200, "text/event-stream", body);
    }
}
