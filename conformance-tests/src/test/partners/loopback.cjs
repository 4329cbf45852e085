// Preloaded into every partner: whatever address a server asks for, it listens on loopback.
// This wraps _listen2 rather than listen, because giving listen a host makes the bind asynchronous.
const net = require('node:net');

const listen = net.Server.prototype._listen2;
net.Server.prototype._listen2 = function (address, port, addressType, ...rest) {
  const isPipe = addressType === -1;
  return isPipe
    ? listen.call(this, address, port, addressType, ...rest)
    : listen.call(this, '127.0.0.1', port, 4, ...rest);
};
