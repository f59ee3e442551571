package dev.gpuagent.reports;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.text.translate.JavaUnicodeEscaper;
import org.jspecify.annotations.Nullable;

/** A JSON object that is being put together. */
final class Json {
  private static final Gson GSON =
      new GsonBuilder()
          .serializeNulls()
          .serializeSpecialFloatingPointValues()
          .setPrettyPrinting()
          .disableHtmlEscaping()
          .create();

  final JsonObject object = new JsonObject();

  static Json of(String key, @Nullable Object value) {
    return new Json().with(key, value);
  }

  /** Takes a number, a text, a truth value, or a list or a map of those. */
  Json with(String key, @Nullable Object value) {
    object.add(key, GSON.toJsonTree(value instanceof Json json ? json.object : value));
    return this;
  }

  <T> Json with(String key, List<T> items, Function<T, Json> each) {
    JsonArray array = new JsonArray();
    items.forEach(item -> array.add(each.apply(item).object));
    object.add(key, array);
    return this;
  }

  Json and(Json more) {
    object.asMap().putAll(more.object.asMap());
    return this;
  }

  static JsonElement tuple(@Nullable Object... values) {
    return GSON.toJsonTree(values);
  }

  void print(PrintWriter out) {
    out.println(ascii(GSON.toJson(object)));
  }

  /** Escapes JSON or JavaScript, so that it survives any encoding and no terminal obeys it. */
  static String ascii(String text) {
    return JavaUnicodeEscaper.above('~').translate(text);
  }
}
