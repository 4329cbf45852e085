// A server that misbehaves as the called tool's name says. It writes raw bytes, so it uses no SDK.
// Usage: hostile-server.js stdio|http|sse|ws [endless|many] (the port is in PORT)
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { setTimeout as pause } from 'node:timers/promises';
import { createGzip } from 'node:zlib';

const [mode, listing] = process.argv.slice(2);
const MEBIBYTE = 'x'.repeat(1 << 20);
const text = (value) => ({ content: [{ type: 'text', text: value }] });
const gathered = [];

// A wire writes one message in pieces: begin(), write(piece)..., end(). Each throws once the client has gone.
function streamWire(stream, before, after) {
  const write = (piece) => new Promise((resolve, reject) => stream.write(piece, (e) => (e ? reject(e) : resolve())));
  const send = (messages) => write(messages.map((message) => before + JSON.stringify(message) + after).join(''));
  stream.on('error', () => {});
  return { write, send, begin: () => write(before), end: () => write(after) };
}

function socketWire(socket) {
  const frame = (piece, fin) => new Promise((resolve, reject) => socket.send(piece, { fin }, (e) => (e ? reject(e) : resolve())));
  const send = (messages) => Promise.all(messages.map((message) => frame(JSON.stringify(message), true)));
  return { write: (piece) => frame(piece, false), send, begin: async () => {}, end: () => frame(' ', true) };
}

async function raw(wire, id, start, piece, times, delay) {
  await wire.begin();
  await wire.write(`{"jsonrpc":"2.0","id":${id},"result":{"a":${start}`);
  for (let i = 0; i < times; i++) {
    await wire.write(piece);
    await pause(delay ?? 0);
  }
  await wire.end();
}

async function flood(wire, count, make) {
  for (let sent = 0; sent < count; sent += 1000) {
    await wire.send(Array.from({ length: 1000 }, (_, i) => ({ jsonrpc: '2.0', ...make(sent + i + 1) })));
  }
  return text('done');
}

async function call(wire, id, { name, arguments: args, _meta }) {
  switch (name.replace('-json', '')) {
    case 'gibibyte':
    case 'gzip':
      return raw(wire, id, '"', MEBIBYTE, 1024);
    case 'gzip-comments':
      for (let i = 0; i < 1024; i++) await wire.write(`:${MEBIBYTE}\n`);
      return undefined;
    case 'deep':
      return raw(wire, id, '', '['.repeat(100_000), 1);
    case 'tiny-values':
      return raw(wire, id, '[', '{},[],[0],{"a":0},'.repeat(50_000), 16);
    case 'drip':
      return raw(wire, id, '"', 'x', 600, 1000);
    case 'notifications':
      return flood(wire, args.count, (n) => ({ method: 'notifications/resources/updated', params: { uri: `a:${n}` } }));
    case 'requests':
      return flood(wire, args.count, (n) => ({ id: n, method: 'ping' }));
    case 'progress':
      return flood(wire, args.count, (progress) => ({ method: 'notifications/progress', params: { ..._meta, progress } }));
    case 'stderr':
      for (let i = 0; i < 100; i++) await streamWire(process.stderr, '', '').write(MEBIBYTE);
      return text('done');
    case 'deaf':
      process.stdin.pause();
      setTimeout(() => {}, 600_000);
      return text('done');
    case 'gather':
      await new Promise((resolve) => gathered.push(resolve) === args.count && gathered.forEach((release) => release()));
      return text(`${args.call}`);
    default:
      return text('x'.repeat(args.size));
  }
}

function list(id) {
  if (listing === 'endless') return { tools: [{ name: `t${id}`, description: MEBIBYTE.slice(0, 200_000) }], nextCursor: `${id}` };
  const inputSchema = { type: 'object', properties: { path: { type: 'string', description: 'd'.repeat(200) } } };
  return { tools: Array.from({ length: listing === 'many' ? 5000 : 0 }, (_, i) => ({ name: `t${i}`, inputSchema })) };
}

async function handle(wire, { id, method, params }) {
  if (id === undefined || !method) return;
  const hello = { protocolVersion: '2025-11-25', capabilities: { tools: {} } };
  try {
    const result = method === 'tools/call' ? await call(wire, id, params) : method === 'tools/list' ? list(id) : hello;
    if (result) await wire.send([{ jsonrpc: '2.0', id, result }]);
  } catch {
    // The client hung up, as it should have.
  }
}

async function post(request, response, shared) {
  const message = await json(request).catch(() => ({}));
  if (shared || message.id === undefined || !message.method) {
    response.writeHead(202).end();
    return shared && handle(shared, message);
  }
  const name = message.params?.name ?? '';
  const plain = name.endsWith('-json');
  const body = name.startsWith('gzip') ? createGzip() : response;
  response.setHeader('content-type', plain ? 'application/json' : 'text/event-stream');
  if (body !== response) body.pipe(response.setHeader('content-encoding', 'gzip').on('close', () => body.destroy()));
  await handle(plain ? streamWire(body, ' ', ' ') : streamWire(body, 'data: ', '\n\n'), message);
  return body.end();
}

if (mode === 'stdio') {
  const wire = streamWire(process.stdout, '', '\n');
  const lines = createInterface({ input: process.stdin }).on('line', (line) => handle(wire, JSON.parse(line)));
  await once(lines, 'close');
  process.exit();
} else if (mode === 'ws') {
  const { WebSocketServer } = await import('ws');
  new WebSocketServer({ port: Number(process.env.PORT) }).on('connection', (socket) => {
    socket.on('error', () => {}).on('message', (data) => handle(socketWire(socket), JSON.parse(data)));
  });
} else {
  let stream;
  createServer((request, response) => {
    if (request.method === 'POST') return post(request, response, stream);
    if (mode === 'http') return response.writeHead(405).end();
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write('event: endpoint\ndata: /messages\n\n');
    stream = streamWire(response, 'data: ', '\n\n');
  }).listen(Number(process.env.PORT));
}
