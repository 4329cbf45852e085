// A server on the release of the official SDK whose newest revision is the one given.
// Usage: old-sdk-server.js REVISION stdio | http | sse (the port is in PORT)
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';

const [revision, mode] = process.argv.slice(2);
const sdk = (path) => import(`sdk-${revision}/${path}.js`);
const { Server } = await sdk('server/index');
const { CallToolRequestSchema, ListToolsRequestSchema, McpError } = await sdk('types');

function serve(transport) {
  const server = new Server({ name: 'old', version: '1.0.0' }, { capabilities: { tools: {} } });
  const tools = [{ name: 'echo', description: 'Returns its text.', inputSchema: { type: 'object' } }];
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
    if (params.name !== 'echo') throw new McpError(-32602, 'Unknown tool');
    return { content: [{ type: 'text', text: params.arguments.text }] };
  });
  return server.connect(transport);
}

const listen = (handler) => createServer(handler).listen(Number(process.env.PORT));
const sessions = new Map();

if (mode === 'stdio') {
  const { StdioServerTransport } = await sdk('server/stdio');
  await serve(new StdioServerTransport());
} else if (mode === 'http') {
  const { StreamableHTTPServerTransport } = await sdk('server/streamableHttp');
  listen(async (request, response) => {
    const id = request.headers['mcp-session-id'];
    if (id && !sessions.has(id)) return response.writeHead(404).end();
    const transport = sessions.get(id) ?? new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (made) => sessions.set(made, transport),
    });
    if (!id) await serve(transport);
    if (request.method === 'DELETE') sessions.delete(id);
    return transport.handleRequest(request, response);
  });
} else {
  const { SSEServerTransport } = await sdk('server/sse');
  listen((request, response) => {
    const transport = sessions.get(new URL(request.url, 'http://localhost').searchParams.get('sessionId'));
    if (request.method === 'GET') {
      const opened = new SSEServerTransport('/messages', response);
      sessions.set(opened.sessionId, opened);
      serve(opened);
    } else if (transport) {
      transport.handlePostMessage(request, response).catch(() => response.end());
    } else {
      response.writeHead(request.url.startsWith('/messages') ? 404 : 405).end();
    }
  });
}
