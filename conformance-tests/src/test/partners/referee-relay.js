// The command that the referee starts. It hands its job to the driver in the test's JVM, since a
// new JVM for each scenario would take three times as long, and exits as the driver says.
// Usage: referee-relay.js PORT URL
import { connect } from 'node:net';

const [port, url] = process.argv.slice(2);
const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: context = '{}' } = process.env;
const driver = connect(Number(port), '127.0.0.1');
driver.write(`${JSON.stringify({ url, scenario, context: JSON.parse(context) })}\n`);
driver.on('data', (failure) => {
  process.stderr.write(failure);
  process.exitCode = 1;
});
