package org.apache.spark.sql.catalyst.bucketing;

import java.util.HashMap;
import java.util.Map;
import org.apache.commons.text.StringSubstitutor;

/** Java source with named holes, written as <code>${name}</code>, for code generation. */
public final class Template {
  private final String text;
  private final Map<String, Object> values = new HashMap<>();

  private Template(String text) {
    this.text = text;
  }

  public static Template of(String text) {
    return new Template(text);
  }

  public Template set(String hole, Object value) {
    values.put(hole, value);
    return this;
  }

  /** Fills in the holes, all of which must have been set. Values are not searched for more. */
  public String render() {
    return new StringSubstitutor(values)
        .setDisableSubstitutionInValues(true)
        .setEnableUndefinedVariableException(true)
        .replace(text);
  }
}
