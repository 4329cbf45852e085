// The official client, using server-everything and the stateless server through a gateway.
// Usage: gateway-client.js ERA VICTIM (http URL | sse URL | stdio COMMAND ARG...)
// In mid-call it prints "kill", and whoever started it kills the server that VICTIM names.
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const COUNTER = 'test://counter';
const [era, victim, front, target, ...args] = process.argv.slice(2);
const transports = {
  http: () => new StreamableHTTPClientTransport(new URL(target)),
  sse: () => new SSEClientTransport(new URL(target)),
  stdio: () => new StdioClientTransport({ command: target, args }),
};
const endless = {
  everything: ['everything__trigger-long-running-operation', { duration: 600, steps: 12000 }],
  stateless: ['stateless__wait', {}],
};

const mode = era === 'modern' ? { pin: '2026-07-28' } : 'legacy';
const client = new Client({ name: 'official', version: '1.0.0' }, { versionNegotiation: { mode } });
const heard = new EventEmitter();
const call = (name, values, options) => client.callTool({ name, arguments: values }, options);
const textOf = (result) => result.content[0].text;

async function useBothServers() {
  assert.equal(textOf(await call('everything__get-sum', { a: 2, b: 3 })), 'The sum of 2 and 3 is 5.');
  assert.equal(textOf(await call('stateless__locate', { region: 'Zürich' })), 'in Zürich');
  const weather = await call('everything__get-structured-content', { location: 'Chicago' });
  assert.equal(typeof weather.structuredContent.temperature, 'number');

  const [link] = (await call('everything__get-resource-links', { count: 1 })).content.filter((block) => block.uri);
  assert.equal((await client.readResource({ uri: link.uri })).contents[0].uri, link.uri);
  const greeting = await client.getPrompt({ name: 'stateless__greet', arguments: { name: 'Ada' } });
  assert.equal(greeting.messages[0].content.text, 'Hello, Ada');
  const ref = { type: 'ref/prompt', name: 'everything__completable-prompt' };
  const { completion } = await client.complete({ ref, argument: { name: 'department', value: 'En' } });
  assert.deepEqual(completion.values, ['Engineering']);

  const updated = once(heard, COUNTER);
  await call('stateless__bump', {});
  await updated;
}

async function names() {
  const { tools } = await client.listTools();
  return tools.map((tool) => tool.name);
}

await client.connect(transports[front]());
client.setNotificationHandler('notifications/resources/updated', ({ params }) => void heard.emit(params.uri));
assert.equal(client.getProtocolEra(), era);
assert.match(client.getInstructions(), /^# The server 'everything'/);
const before = await names();
assert.ok(before.includes('everything__echo') && before.includes('stateless__bump'));
assert.ok((await client.listResources()).resources.some((resource) => resource.uri === COUNTER));
assert.ok((await client.listResourceTemplates()).resourceTemplates.length > 0);
await (era === 'modern' ? client.listen({ resourceSubscriptions: [COUNTER] }) : client.subscribeResource({ uri: COUNTER }));
await useBothServers();

heard.once('progress', () => console.log('kill'));
const lost = await call(...endless[victim], { onprogress: () => heard.emit('progress') });
assert.equal(lost.isError, true);
assert.match(textOf(lost), /CONNECTION_LOST.*the tool may have run/);

await useBothServers();
assert.deepEqual(await names(), before);
await client.close();
console.log('done');
