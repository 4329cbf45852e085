// Carries an SDK server over one WebSocket.
export function transportOver(socket) {
  const transport = {
    start: async () => {
      socket.on('message', (data) => {
        try {
          transport.onmessage(JSON.parse(data));
        } catch (error) {
          transport.onerror?.(error);
        }
      });
      socket.on('close', () => transport.onclose?.());
    },
    send: async (message) => socket.send(JSON.stringify(message)),
    close: async () => socket.close(),
  };
  return transport;
}
