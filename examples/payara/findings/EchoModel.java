package findings;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import jakarta.json.Json;
import jakarta.json.JsonObject;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.stream.Collectors;

/**
 * A stand-in for Ollama on 127.0.0.1. It answers with the user's messages in the request, joined
 * by " + ", so the reply to a query shows what the engine sent.
 */
public final class EchoModel {
    /** Prints its URL, and serves until it is stopped. */
    public static void main(String[] arguments) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/api/chat", EchoModel::answer);
        server.start();
        System.out.println("http://127.0.0.1:" + server.getAddress().getPort());
    }

    private static void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            JsonObject request = Json.createReader(exchange.getRequestBody()).readObject();
            String asked = request.getJsonArray("messages").getValuesAs(JsonObject.class).stream()
                    .filter(message -> message.getString("role").equals("user"))
                    .map(message -> message.getString("content"))
                    .collect(Collectors.joining(" + "));
            byte[] reply = Json.createObjectBuilder()
                    .add("message", Json.createObjectBuilder().add("content", asked))
                    .build()
                    .toString()
                    .getBytes(StandardCharsets.UTF_8);
            exchange.sendResponseHeaders(200, reply.length);
            exchange.getResponseBody().write(reply);
        }
    }
}
