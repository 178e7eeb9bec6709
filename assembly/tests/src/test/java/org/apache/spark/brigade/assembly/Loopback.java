package org.apache.spark.brigade.assembly;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;

/** The only address that a test's servers bind. */
final class Loopback {
  static final String HOST = "127.0.0.1";

  private Loopback() {}

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
      return socket.getLocalPort();
    }
  }

  static boolean isListening(int port) throws IOException {
    try (Socket socket = new Socket(HOST, port)) {
      return socket.isConnected();
    } catch (ConnectException refused) {
      return false;
    }
  }

  static JsonNode getJson(int port, String path) throws IOException {
    return new ObjectMapper().readTree(URI.create("http://" + HOST + ":" + port + path).toURL());
  }
}
