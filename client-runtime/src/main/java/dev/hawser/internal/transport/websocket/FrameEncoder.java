package dev.hawser.internal.transport.websocket;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameEncoder;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.vertx.core.buffer.Buffer;

/** Netty's encoder of a client's frames, which masks them. It must be closed. */
final class FrameEncoder {
  private final EmbeddedChannel channel = new EmbeddedChannel(new WebSocket13FrameEncoder(true));

  FrameEncoder() {
    // A frame ends up in an array anyway, and a pool costs more than a small one does.
    channel.config().setAllocator(new UnpooledByteBufAllocator(false, true));
  }

  Buffer encode(WebSocketFrame frame) {
    channel.writeOutbound(frame);
    Buffer encoded = Buffer.buffer();
    for (ByteBuf piece = channel.readOutbound(); piece != null; piece = channel.readOutbound()) {
      encoded.appendBytes(ByteBufUtil.getBytes(piece));
      piece.release();
    }
    return encoded;
  }

  void close() {
    channel.finishAndReleaseAll();
  }
}
