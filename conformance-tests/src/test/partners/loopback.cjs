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

// Nor does it dial anything else: the referee's scenarios name foreign hosts as data.
const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = (typeof first === 'object' ? first.host : typeof second === 'string' && second) || 'localhost';
  if (/^(localhost|127\.0\.0\.1|::1)$/.test(host)) return connect.apply(this, args);
  process.nextTick(() => this.destroy(new Error(`${host} is not loopback`)));
  return this;
};
