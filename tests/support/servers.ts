import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Serves `handle(request, body, response)` on loopback until the running test ends. Gives its URL. */
export async function loopbackServer(handle) {
  const server = createServer(async (request, response) => handle(request, await text(request), response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}
