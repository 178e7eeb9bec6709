package org.apache.spark.brigade.assembly.job;

import java.io.File;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.client.StreamCallback;
import org.apache.spark.network.client.TransportClientBootstrap;
import org.apache.spark.network.client.TransportClientFactory;
import org.apache.spark.network.crypto.AuthClientBootstrap;
import org.apache.spark.network.netty.SparkTransportConf;
import org.apache.spark.network.server.NoOpRpcHandler;
import org.apache.spark.network.util.TransportConf;
import org.apache.spark.rpc.RpcAddress;
import scala.Option;

/**
 * Adds a file to its own driver, and asks that driver for the file with and without authenticating.
 * Arguments: the file, and the report's file.
 */
public final class StreamRequestJob {
  private StreamRequestJob() {}

  public static void main(String[] arguments) throws Exception {
    SparkContext context = new SparkContext(new SparkConf());
    // This is what addFile does on a cluster. In local mode it would serve nothing.
    String address = context.env().rpcEnv().fileServer().addFile(new File(arguments[0]));
    String stream = URI.create(address).getPath();
    RpcAddress driver = context.env().rpcEnv().address();
    TransportConf conf =
        SparkTransportConf.fromSparkConf(
            context.getConf(), "rpc", 1, Option.empty(), Option.empty());
    org.apache.spark.SecurityManager secrets = context.env().securityManager();
    TransportClientBootstrap login = new AuthClientBootstrap(conf, secrets.getSaslUser(), secrets);

    Files.write(
        Path.of(arguments[1]),
        List.of(
            "step\tauthenticated",
            request(conf, List.of(login), driver, stream),
            "step\tunauthenticated",
            request(conf, List.of(), driver, stream)));
    context.stop();
  }

  /** Returns the stream's text, or the first line of the error. */
  private static String request(
      TransportConf conf, List<TransportClientBootstrap> login, RpcAddress server, String stream)
      throws Exception {
    CompletableFuture<String> answer = new CompletableFuture<>();
    StringBuffer text = new StringBuffer();
    StreamCallback callback =
        new StreamCallback() {
          @Override
          public void onData(String id, ByteBuffer data) {
            text.append(StandardCharsets.UTF_8.decode(data));
          }

          @Override
          public void onComplete(String id) {
            answer.complete(text.toString());
          }

          @Override
          public void onFailure(String id, Throwable cause) {
            answer.complete(text + "failed: " + cause.toString().lines().findFirst().orElse(""));
          }
        };
    try (TransportContext transport = new TransportContext(conf, new NoOpRpcHandler());
        TransportClientFactory clients = transport.createClientFactory(login)) {
      clients.createClient(server.host(), server.port()).stream(stream, callback);
      return answer.get(1, TimeUnit.MINUTES);
    }
  }
}
