package org.apache.spark.brigade.engine;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** The only address that our servers bind. */
final class Loopback {
  static final String HOST = "127.0.0.1";

  private Loopback() {}

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
