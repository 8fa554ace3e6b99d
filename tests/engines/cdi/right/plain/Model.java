package plain;

import jakarta.ai.agent.LLMException;
import jakarta.json.JsonObject;
import jakarta.json.spi.JsonProvider;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.List;
import plain.Conversation.Message;

/** A model that speaks Ollama's chat form. There is no default address. */
public record Model(String address) {
    static final JsonProvider JSON = JsonProvider.provider();
    private static final int MILLISECONDS = 15_000;

    public String complete(List<Message> messages) {
        if (address == null) {
            throw new LLMException("There is no model: set plain.model to its address.");
        }
        var items = JSON.createArrayBuilder();
        for (Message it : messages) {
            items.add(JSON.createObjectBuilder().add("role", it.role()).add("content", it.text()));
        }
        var request = JSON.createObjectBuilder().add("stream", false).add("messages", items);
        try {
            return post(request.build()).getJsonObject("message").getString("content");
        } catch (IOException | RuntimeException error) {
            throw new LLMException("The model failed.", error);
        }
    }

    private JsonObject post(JsonObject request) throws IOException {
        var url = URI.create(address + "/api/chat").toURL();
        var connection = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
        connection.setConnectTimeout(MILLISECONDS);
        connection.setReadTimeout(MILLISECONDS);
        connection.setRequestProperty("Content-Type", "application/json");
        connection.setDoOutput(true);
        try (var writer = JSON.createWriter(connection.getOutputStream())) {
            writer.write(request);
        }
        try (var reader = JSON.createReader(connection.getInputStream())) {
            return reader.readObject();
        }
    }
}
