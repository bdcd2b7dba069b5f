import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.StreamSupport;

/** A step or an aggregation of a query file, such as {"head": 3}. */
record Call(String name, JsonNode arguments) {
  static Call of(JsonNode object) {
    String name = object.fieldNames().next();
    return new Call(name, object.get(name));
  }

  static List<Call> all(JsonNode list) {
    return StreamSupport.stream(list.spliterator(), false).map(Call::of).toList();
  }

  /** One string counts as a list of it. */
  static String[] strings(JsonNode list) {
    return list.isTextual() ? new String[] {list.asText()}
                            : StreamSupport.stream(list.spliterator(), false)
                                  .map(JsonNode::asText)
                                  .toArray(String[] ::new);
  }

  /** The first parameter, which a bare value stands for. */
  JsonNode first(String parameter) { return arguments.isObject() ? get(parameter) : arguments; }

  String[] firstStrings(String parameter) { return strings(first(parameter)); }

  JsonNode get(String parameter) {
    return arguments.isObject() ? arguments.path(parameter) : MissingNode.getInstance();
  }

  String[] strings(String parameter) { return strings(get(parameter)); }

  /** As Deephaven's joins take their columns. */
  String commas(String parameter) { return String.join(",", strings(parameter)); }

  String text(String parameter) { return get(parameter).asText(); }

  boolean flag(String parameter) { return get(parameter).asBoolean(); }

  Duration duration(String parameter) { return Duration.parse(get(parameter).asText("PT0S")); }

  /** A word such as "first_match" as the name of a Java constant. */
  static String constant(JsonNode word, String otherwise) {
    return word.asText(otherwise).toUpperCase(Locale.ROOT);
  }

  IllegalArgumentException unknown() {
    return new IllegalArgumentException("'" + name + "' has no translation for Deephaven");
  }
}
