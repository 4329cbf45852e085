// A server of the stateless era alone, on the official SDK.
// Usage: stateless-server.js stdio | http | ws | ws-without-subprotocol (the port is in PORT)
import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { acceptedContent, createMcpHandler, inputRequired, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { WebSocketServer } from 'ws';
import { z } from 'zod';
import { transportOver } from './socket-transport.js';

const COUNTER = 'test://counter';
const mode = process.argv[2];
const port = Number(process.env.PORT);
const statelessOnly = { legacy: 'reject' };
const text = (value) => ({ content: [{ type: 'text', text: value }] });
let counter = 0;
let http;

function reportProgress({ mcpReq }) {
  const params = { progressToken: mcpReq._meta.progressToken, progress: 1 };
  return mcpReq.notify({ method: 'notifications/progress', params });
}

// Each round asks for one thing, and carries what is known so far in its state.
function interview({ mcpReq }) {
  const known = JSON.parse(mcpReq.requestState() ?? '{}');
  const responses = mcpReq.inputResponses ?? {};
  known.name ??= acceptedContent(responses, 'name')?.name;
  known.motto ??= responses.motto?.content.text;
  known.home ??= responses.home?.roots[0].uri;
  const messages = [{ role: 'user', content: { type: 'text', text: `A motto for ${known.name}` } }];
  const questions = {
    name: inputRequired.elicit({ message: 'Who are you?', requestedSchema: z.object({ name: z.string() }) }),
    motto: inputRequired.createMessage({ messages, maxTokens: 10 }),
    home: inputRequired.listRoots(),
  };
  const open = Object.keys(questions).find((key) => !known[key]);
  return open
    ? inputRequired({ inputRequests: { [open]: questions[open] }, requestState: JSON.stringify(known) })
    : text(Object.values(known).join(' | '));
}

function build() {
  const capabilities = { resources: { subscribe: true } };
  const server = new McpServer({ name: 'stateless', version: '1.0.0' }, { capabilities });
  const region = z.string().meta({ 'x-mcp-header': 'Region' });
  server.registerTool('locate', { inputSchema: z.object({ region }) }, (args) => text(`in ${args.region}`));
  server.registerTool('bump', {}, async (context) => {
    await reportProgress(context);
    counter += 1;
    await (http ? http.notify.resourceUpdated(COUNTER) : server.server.sendResourceUpdated({ uri: COUNTER }));
    return text('bumped');
  });
  server.registerTool('wait', {}, async (context) => {
    const cancelled = new Promise((resolve) => context.mcpReq.signal.addEventListener('abort', resolve));
    await reportProgress(context);
    await cancelled;
    counter += 100;
    return text('cancelled');
  });
  server.registerTool('interview', {}, interview);
  server.registerResource('counter', COUNTER, {}, () => ({ contents: [{ uri: COUNTER, text: `${counter}` }] }));
  server.registerPrompt('greet', { argsSchema: z.object({ name: z.string() }) }, ({ name }) => ({
    messages: [{ role: 'user', content: { type: 'text', text: `Hello, ${name}` } }],
  }));
  return server;
}

if (mode === 'stdio') {
  serveStdio(build, statelessOnly);
} else if (mode === 'http') {
  http = createMcpHandler(build, statelessOnly);
  createServer(toNodeHandler(http)).listen(port);
} else {
  const sockets = new WebSocketServer({ port, handleProtocols: () => mode === 'ws' && 'mcp' });
  sockets.on('connection', (socket) => serveStdio(build, { ...statelessOnly, transport: transportOver(socket) }));
}
