// A server on the release of the official SDK whose newest revision is the one given.
// Usage: old-sdk-server.js REVISION stdio | http | sse (the port is in PORT)
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';

const [revision, mode] = process.argv.slice(2);
const sdk = (path) => import(`sdk-${revision}/${path}.js`);
const { Server } = await sdk('server/index');
const { CallToolRequestSchema, ListToolsRequestSchema } = await sdk('types');

const server = new Server({ name: 'old', version: '1.0.0' }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: 'echo', inputSchema: { type: 'object' } }] }));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => ({
  content: [{ type: 'text', text: params.arguments.text }],
}));

const listen = (handler) => createServer(handler).listen(Number(process.env.PORT));

if (mode === 'stdio') {
  const { StdioServerTransport } = await sdk('server/stdio');
  await server.connect(new StdioServerTransport());
} else if (mode === 'http') {
  const { StreamableHTTPServerTransport } = await sdk('server/streamableHttp');
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  await server.connect(transport);
  listen((request, response) => transport.handleRequest(request, response));
} else {
  const { SSEServerTransport } = await sdk('server/sse');
  let transport;
  listen((request, response) => {
    if (request.method === 'GET') {
      transport = new SSEServerTransport('/messages', response);
      server.connect(transport);
    } else if (request.url.startsWith('/messages')) {
      transport.handlePostMessage(request, response);
    } else {
      response.writeHead(405).end();
    }
  });
}
