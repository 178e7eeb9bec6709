/**
 * How a write's files get into a table, and how a reader avoids seeing half of that. It knows no
 * engine: all that it needs comes through {@code Storage}, {@code Catalog} and {@code Clock}. Start
 * at {@code Publisher}.
 */
package org.apache.spark.brigade.publish;
