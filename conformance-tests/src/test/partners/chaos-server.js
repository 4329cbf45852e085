// A server on the official SDKs that logs each call as it runs it, and announces an update every 20 ms.
// Usage: chaos-server.js handshake|stateless stdio|http|sse|ws LOG (the port is in PORT)
// On a network transport, any line on stdin cuts every connection.
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as pause } from 'node:timers/promises';
import { transportOver } from './socket-transport.js';

const [era, mode, log] = process.argv.slice(2);
const uri = 'test://ticks';
const identity = { name: 'chaos', version: '1.0.0' };
const options = { capabilities: { tools: {}, resources: { subscribe: true } } };
const tools = [{ name: 'record', inputSchema: { type: 'object' } }];
const audience = new Set();
setInterval(() => audience.forEach((server) => server.sendResourceUpdated({ uri })?.catch(() => {})), 20).unref();

async function record({ params }) {
  appendFileSync(log, `${params.arguments.call}\n`);
  await pause(10);
  return { content: [{ type: 'text', text: `${params.arguments.call}` }] };
}

function listen(handler) {
  const sockets = new Set();
  const http = createServer(handler).listen(Number(process.env.PORT));
  http.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  process.stdin.on('data', () => sockets.forEach((socket) => socket.destroy()));
  return http;
}

async function acceptWebSockets(serve) {
  const { WebSocketServer } = await import('ws');
  new WebSocketServer({ server: listen() }).on('connection', (socket) => serve(transportOver(socket)));
}

async function serveStateless() {
  const { createMcpHandler, Server } = await import('@modelcontextprotocol/server');
  const { serveStdio } = await import('@modelcontextprotocol/server/stdio');
  const build = () => {
    const server = new Server(identity, options);
    server.setRequestHandler('tools/list', () => ({ tools }));
    server.setRequestHandler('tools/call', record);
    if (mode !== 'http') {
      audience.add(server);
      server.onclose = () => audience.delete(server);
    }
    return server;
  };
  const serve = (transport) => serveStdio(build, { legacy: 'reject', transport });
  if (mode === 'http') {
    const { toNodeHandler } = await import('@modelcontextprotocol/node');
    const handler = createMcpHandler(build, { legacy: 'reject' });
    audience.add({ sendResourceUpdated: () => handler.notify.resourceUpdated(uri) });
    listen(toNodeHandler(handler));
  } else {
    await (mode === 'ws' ? acceptWebSockets(serve) : serve());
  }
}

async function serveHandshake() {
  const sdk = (path) => import(`sdk-2025-06-18/${path}.js`);
  const { Server } = await sdk('server/index');
  const types = await sdk('types');
  const sessions = new Map();
  const serve = (transport) => {
    const server = new Server(identity, options);
    server.setRequestHandler(types.ListToolsRequestSchema, () => ({ tools }));
    server.setRequestHandler(types.CallToolRequestSchema, record);
    server.setRequestHandler(types.SubscribeRequestSchema, () => audience.add(server) && {});
    server.onclose = () => audience.delete(server) && sessions.delete(transport.sessionId);
    return server.connect(transport);
  };
  if (mode === 'stdio') {
    await serve(new (await sdk('server/stdio')).StdioServerTransport());
  } else if (mode === 'ws') {
    await acceptWebSockets(serve);
  } else if (mode === 'http') {
    const { StreamableHTTPServerTransport } = await sdk('server/streamableHttp');
    listen(async (request, response) => {
      const id = request.headers['mcp-session-id'];
      if (id) {
        return sessions.has(id) ? sessions.get(id).handleRequest(request, response) : response.writeHead(404).end();
      }
      const onsessioninitialized = (newId) => sessions.set(newId, transport);
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized });
      await serve(transport);
      return transport.handleRequest(request, response);
    });
  } else {
    const { SSEServerTransport } = await sdk('server/sse');
    listen((request, response) => {
      if (request.method === 'GET') {
        const transport = new SSEServerTransport('/messages', response);
        sessions.set(transport.sessionId, transport);
        return serve(transport);
      }
      const session = sessions.get(request.url.split('sessionId=')[1]);
      return session ? session.handlePostMessage(request, response).catch(() => {}) : response.writeHead(404).end();
    });
  }
}

await (era === 'stateless' ? serveStateless() : serveHandshake());
